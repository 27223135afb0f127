//! What a case expects besides rows. Each one that is not met names the node that should have met it.

use askgraph_agent::Checkpoint;
use askgraph_attribution::{Attribution, Node, SplitKind};
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::MetricId;
use askgraph_semantic::why::Direction;
use serde_json::Value;

use crate::blame::{Inquiry, Suspect};
use crate::report::name_of;
use crate::run::is_node;
use crate::shape::listed;
use crate::{Certainty, Subject};

/// How a run's steps and tools stand to what the case says of them.
pub struct Route<'a> {
    pub lacking: Vec<&'a String>,
    pub forbidden: Vec<&'a String>,
    pub is_in_order: bool,
    pub is_short: bool,
}

/// Whether `actual` has all that `part` has.
fn holds(actual: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(key, it)| holds(&actual[key], it)),
        Value::Bool(false) => *actual == false || actual.is_null(),
        _ => actual == part,
    }
}

fn contains(text: &str, part: &str) -> bool {
    text.to_lowercase().contains(&part.to_lowercase())
}

pub fn depth(node: &Node) -> usize {
    1 + node.splits.iter().flat_map(|it| &it.parts).map(depth).max().unwrap_or_default()
}

pub fn direction(attribution: &Attribution) -> Direction {
    if attribution.tree.contribution < 0.0 { Direction::Down } else { Direction::Up }
}

fn strongest_factor(node: &Node) -> Option<&Node> {
    let own = node.splits.iter().filter(|it| it.by == SplitKind::Factors).flat_map(|it| &it.parts);
    own.max_by(|one, other| one.contribution.abs().total_cmp(&other.contribution.abs()))
        .or_else(|| node.splits.iter().flat_map(|it| it.parts.first()).find_map(strongest_factor))
}

impl Inquiry<'_> {
    /// In the order of the workflow. The error is a mistake in the case.
    pub fn unmet(&self) -> Result<Vec<Suspect>, String> {
        let contract =
            self.trial.case.expected.contract.as_ref().map(|_| self.wanted()).transpose()?;
        let contract = contract.flatten().and_then(|it| self.against(&it));
        let all = [
            self.output(),
            self.intent(),
            contract,
            self.refusal(),
            self.detour(),
            self.warning(),
            self.cause(),
            self.conclusion(),
            self.known_wrong(),
        ];
        Ok(all.into_iter().flatten().map(|it| it.so(Certainty::Observed)).collect())
    }

    fn output(&self) -> Option<Suspect> {
        let outputs = self.trial.case.expected.outputs.iter();
        let mut faults = outputs
            .filter_map(|(node, part)| {
                let step = self.run.last(node)?;
                let is_there = |it: &Value| holds(it, part);
                (!is_there(&step.update) && !step.edits.iter().any(is_there))
                    .then_some((step, part))
            })
            .collect::<Vec<_>>();
        faults.sort_by_key(|(step, _)| step.seq);
        let (step, part) = *faults.first()?;
        let keys = part.as_object().into_iter().flat_map(|it| it.keys());
        let actual: Value = keys.map(|key| (key.clone(), step.update[key].clone())).collect();
        let suspect = Suspect::at(
            self.run,
            Some(step),
            Subject::Output,
            "Its output is not the expected one.",
        );
        let mut patch = part.clone();
        // A node that gives the expected output does not also stop the run.
        for (field, value) in [
            ("halt", Value::Null),
            ("clarification", Value::Null),
            ("is_given", part.get("proposal").is_some().into()),
        ] {
            patch.as_object_mut()?.entry(field).or_insert(value);
        }
        Some(Suspect {
            remedy: Some((step.summary.step.clone(), patch)),
            ..suspect.between(part, actual)
        })
    }

    fn intent(&self) -> Option<Suspect> {
        let (expected, actual) = (self.trial.case.intent.as_ref()?, self.run.intent());
        let node = match self.run.last("dispatch") {
            Some(_) => "dispatch",
            None if [expected, &actual]
                .iter()
                .any(|it| matches!(it.as_str(), "attribution" | "summary"))
                && self.run.last("confirm").is_some() =>
            {
                "confirm"
            }
            None => "intent",
        };
        let reason = "It was taken for another kind of request.";
        (*expected != actual).then(|| {
            Suspect::new(self.run, node, Subject::Intent, reason).between(expected, actual)
        })
    }

    fn refusal(&self) -> Option<Suspect> {
        let (expected, reply) = (&self.trial.case.expected, &self.run.reply);
        let gates: Vec<_> = reply.issues.iter().map(|it| it.gate).collect();
        let is_met = expected.status.is_none_or(|it| it == reply.status)
            && expected.gate.is_none_or(|it| gates.contains(&it));
        (!is_met && !self.run.is_answered()).then(|| {
            let wanted =
                expected.status.iter().map(name_of).chain(expected.gate.iter().map(name_of));
            let actual = [name_of(&reply.status)].into_iter().chain(gates.iter().map(name_of));
            self.stop_of(self.run).between(listed(wanted), listed(actual))
        })
    }

    pub fn route(&self) -> Route<'_> {
        let (expected, steps, tools) =
            (&self.trial.case.expected, &self.run.steps, self.run.tools());
        let ran = |node: &String| steps.iter().position(|step| is_node(step, node));
        let called = |tool: &String| tools.iter().position(|it| it == tool);
        let needed = expected.must_run.iter().chain(expected.outputs.keys());
        Route {
            lacking: (needed.filter(|it| ran(it).is_none()))
                .chain(expected.must_call_tools.iter().filter(|it| called(it).is_none()))
                .collect(),
            forbidden: (expected.must_not_run.iter().filter(|it| ran(it).is_some()))
                .chain(expected.must_not_call_tools.iter().filter(|it| called(it).is_some()))
                .collect(),
            is_in_order: expected.must_run.iter().filter_map(ran).is_sorted()
                && expected.must_call_tools.iter().filter_map(called).is_sorted(),
            is_short: expected.max_steps.is_none_or(|most| steps.len() <= most),
        }
    }

    fn detour(&self) -> Option<Suspect> {
        let (run, route, expected) = (self.run, self.route(), &self.trial.case.expected);
        let (name, reason) = match (route.forbidden.first(), route.lacking.first()) {
            (Some(name), _) => (name.as_str(), format!("It led to `{name}`, which must not run.")),
            (_, Some(name)) => {
                (name.as_str(), format!("It did not lead to `{name}`, which must run."))
            }
            _ if route.is_short => return None,
            _ => ("", format!("The run took {} steps, which is too many.", run.steps.len())),
        };
        let is_a_tool = expected
            .must_call_tools
            .iter()
            .chain(&expected.must_not_call_tools)
            .any(|it| it == name);
        let mut turns = run.model_turns();
        let caller =
            turns.find(|(_, turn)| turn.iter().flat_map(|it| &it.calls).any(|it| it.name == name));
        let last_turn = run.model_turns().next_back().map(|(step, _)| step);
        let router = run.steps.windows(2).find(|it| is_node(&it[1], name)).map(|it| &it[0]);
        let step: Option<&Checkpoint> = match is_a_tool {
            true => caller.map(|(step, _)| step).or(last_turn),
            false if name.is_empty() => last_turn.or(run.last("reflect")),
            false => router.or(run.writers("halt").next()),
        };
        let suspect = Suspect::at(run, step.or(run.first("intent")), Subject::Route, reason);
        let (wanted, actual) = match is_a_tool {
            true => {
                ((&expected.must_call_tools, &expected.must_not_call_tools), listed(run.tools()))
            }
            false => (
                (&expected.must_run, &expected.must_not_run),
                listed(run.steps.iter().map(|it| &it.summary.node)),
            ),
        };
        let never = wanted.1.iter().map(|it| format!("no {it}"));
        let most = expected.max_steps.map(|it| format!("{it} steps at most"));
        Some(suspect.between(listed(wanted.0.iter().cloned().chain(never).chain(most)), actual))
    }

    fn warning(&self) -> Option<Suspect> {
        let warning =
            self.run.reply.warnings.first().filter(|_| self.trial.case.expected.no_warnings)?;
        let step = self.run.writers("warnings").next();
        let suspect =
            Suspect::at(self.run, step.or(self.run.first("intent")), Subject::Range, warning);
        Some(suspect.between("no warning", warning))
    }

    /// The values of the strongest cause, and the factor that moved most.
    pub fn main_factor(&self) -> (Vec<String>, Option<&str>) {
        let attribution = self.run.reply.attribution.as_deref();
        let slice =
            attribution.iter().flat_map(|it| it.causes.first()).flat_map(|it| it.slice.values());
        let factor = attribution.and_then(|it| strongest_factor(&it.tree)).map(|it| &*it.label);
        (slice.map(ToString::to_string).collect(), factor)
    }

    pub fn has_the_main_factor(&self) -> bool {
        let (project, (values, factor)) = (&self.trial.project, self.main_factor());
        let is_the_factor = |name: &&String| {
            let metric = project.metrics.get(&MetricId::new(name));
            let title = metric.map(|it| it.naming.title(self.run.reply.language));
            factor.is_some_and(|it| loose_key(it) == loose_key(title.as_ref().unwrap_or(name)))
        };
        let wanted = self.trial.case.expected.main_factor.iter().filter(|it| !is_the_factor(it));
        let wanted: Vec<_> = wanted.map(|it| loose_key(it)).collect();
        // A cause is the slice that moved, no wider and no narrower.
        wanted.is_empty()
            || wanted.len() == values.len()
                && values.iter().all(|it| wanted.contains(&loose_key(it)))
    }

    fn cause(&self) -> Option<Suspect> {
        let (expected, attribution) =
            (&self.trial.case.expected, self.run.reply.attribution.as_deref());
        let (went, levels) =
            (attribution.map(direction), attribution.map_or(0, |it| depth(&it.tree)));
        let (wanted, actual) = if !self.has_the_main_factor() {
            let (values, factor) = self.main_factor();
            (listed(&expected.main_factor), listed(values.iter().map(|it| &**it).chain(factor)))
        } else if let Some(wanted) = expected.direction.filter(|it| Some(*it) != went) {
            (name_of(&wanted), listed(went.iter().map(name_of)))
        } else {
            let least = expected.min_tree_depth.filter(|least| levels < *least)?;
            (format!("a tree of {least} levels"), format!("{levels} levels"))
        };
        let node = if attribution.is_some() { "attribution" } else { "confirm" };
        let reason = "The explanation is not the expected one.";
        Some(Suspect::new(self.run, node, Subject::Cause, reason).between(wanted, actual))
    }

    /// The phrases that the answer lacks, and those that it must not have.
    pub fn phrases(&self) -> (Vec<&String>, Vec<&String>) {
        let (expected, said) = (&self.trial.case.expected, self.run.said());
        let lacking = expected.conclusion_must_contain.iter().filter(|it| !contains(&said, it));
        let banned = expected.conclusion_must_not_contain.iter().filter(|it| contains(&said, it));
        (lacking.collect(), banned.collect())
    }

    fn conclusion(&self) -> Option<Suspect> {
        let (lacking, banned) = self.phrases();
        let wanted = match (lacking.first(), banned.first()) {
            (Some(phrase), _) => format!("“{phrase}” in it"),
            (_, phrase) => format!("no “{}” in it", phrase?),
        };
        let suspect = self.misworded("The answer does not say what it should.");
        Some(self.invented().unwrap_or_else(|| suspect.between(wanted, self.run.said())))
    }

    pub fn misworded(&self, reason: &str) -> Suspect {
        let run = self.run;
        let narrator = run.last("narrate").filter(|_| run.reply.commentary.is_some());
        let writers =
            ["presentation", "halt", "clarification"].into_iter().flat_map(|it| run.writers(it));
        let step = narrator.or(writers.max_by_key(|it| it.seq)).or(run.steps.last());
        Suspect::at(run, step, Subject::Conclusion, reason)
    }

    pub fn invented(&self) -> Option<Suspect> {
        let (step, text) = self.run.invention()?;
        let reason =
            "A model wrote a figure or a claim that no result bears out. The text was withheld.";
        let suspect = Suspect::at(self.run, Some(step), Subject::Faithfulness, reason);
        Some(
            suspect
                .between(crate::report::preview(&self.run.reply.rows), text)
                .so(Certainty::Observed),
        )
    }

    fn known_wrong(&self) -> Option<Suspect> {
        let (run, hash) = (self.run, self.trial.case.expected.not_data_hash.as_ref()?);
        let (reason, node) = (
            "It gave the rows that were rejected before.",
            if run.is_read_by_a_model() { "propose" } else { "confirm" },
        );
        let suspect =
            Suspect::at(run, run.last(node).or(self.author_of_rows()), Subject::Rows, reason);
        (run.reply.data_hash.as_ref() == Some(hash))
            .then(|| suspect.between("other rows", &run.reply.answer))
    }
}
