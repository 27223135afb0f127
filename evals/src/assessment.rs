//! Takes one case from its questions to its line in the report.

use askgraph_agent::AgentError;
use askgraph_llm::Client;

use crate::blame::{Inquiry, Suspect};
use crate::judge::{Judgement, judge};
use crate::recording::Tape;
use crate::report::preview;
use crate::trial::Trial;
use crate::{Blame, CaseReport, Certainty, Expected, Outcome, Settings, Subject, verdict};

/// A judge's score below this makes a bad case.
const LEAST_GRADE: f64 = 60.0;

impl Trial<'_> {
    pub async fn assess(
        &self,
        settings: &Settings,
        judging: Option<&Client>,
    ) -> Result<(CaseReport, Option<Tape>), AgentError> {
        let case = self.case;
        // Such a caller is refused everything, which would pass every test of a policy.
        if let Some(user) = case.user.as_ref().filter(|it| !self.project.users.contains_key(*it)) {
            let cause = format!("`as`: there is no user `{user}` in the project.");
            return Ok((CaseReport::unrun(case, cause), None));
        }
        let (mut runs, took) = self.converse().await;
        let own = runs.len() - 1;
        let mut report = CaseReport::of(case, &runs, took);
        let is_needed = runs[own].is_answered()
            || runs[own].state.contract.is_some()
            || settings.record
            || case.like.is_some()
            || case.expected != Expected::default();
        let fetched = if is_needed { self.references().await } else { Ok(Vec::new()) };
        let (mut references, lack) =
            fetched.map_or_else(|it| (Vec::new(), Some(it)), |it| (it, None));
        let tape = match settings.record {
            true => Some(self.tape(&mut runs, &mut references).await?),
            false => None,
        };
        if let Some(cause) = lack.filter(|_| runs[own].is_answered()) {
            (report.outcome, report.error) = (verdict::failure(&cause), Some(cause));
            return Ok((report, tape));
        }
        let by_rows = verdict::by_rows(case, &runs[own], &references);
        report.outcome = by_rows;
        if report.run_id.is_none() || by_rows == Outcome::Unrecorded {
            report.error = Some(runs[own].reply.answer.clone());
            return Ok((report, tape));
        }
        // Most cases are right and say nothing of steps, and reading those would take most of the time.
        let is_plain = case.expected == Expected::default()
            && runs[own].reply.model_calls.is_empty()
            && judging.is_none();
        if by_rows != Outcome::Right
            || !is_plain
            || case.intent.iter().any(|it| *it != runs[own].intent())
        {
            for run in &mut runs {
                self.load_steps(run).await?;
            }
        }
        let (before, run) = (&runs[..own], &runs[own]);
        let inquiry = Inquiry { trial: self, before, run, references: &references };
        let unmet = match inquiry.unmet() {
            Err(mistake) if by_rows == Outcome::Right => {
                (report.outcome, report.error) =
                    (Outcome::Failed, Some(format!("`expected.contract`: {mistake}")));
                return Ok((report, tape));
            }
            unmet => unmet.unwrap_or_default(),
        };
        if by_rows == Outcome::Right && !unmet.is_empty() {
            report.outcome = Outcome::Wrong;
        } else if by_rows == Outcome::Wrong && unmet.is_empty() {
            report.lenient_rules =
                verdict::forgiving_rules(case, run, &references).unwrap_or_default();
        }
        if let Some(model) = judging.filter(|_| run.is_answered()) {
            let (judgement, call) = judge(model, case, run).await;
            (report.judge_tokens, report.judge_cost) =
                (call.input_tokens + call.output_tokens, call.cost);
            report.judge_error = judgement.as_ref().err().cloned();
            report.judgement = judgement.ok();
        }
        let mut suspects = inquiry.suspects(by_rows, unmet).await;
        suspects.retain(|_| report.outcome != Outcome::Right);
        suspects.extend(inquiry.invented());
        suspects.extend(report.judgement.as_ref().and_then(|it| faulted(it, &inquiry)));

        let differences: Vec<_> = suspects.iter().map(|it| it.blame.subject).collect();
        let by_rules = (by_rows, !report.lenient_rules.is_empty());
        let scores = inquiry.scores(by_rules, &differences, report.judgement.as_ref());
        (report.dimensions, report.score) = settings.weights.weigh(&report.intent, scores);
        report.blame = inquiry.settle(suspects, by_rows).await;
        if let Some(blame) = &mut report.blame {
            blame.command = command_for(blame, &settings.program);
            report.blamed_node = Some(blame.node.clone());
            report.expected_rows = references.first().map(|it| preview(&it.rows));
            report.actual_rows = run.is_answered().then(|| preview(&run.reply.rows));
            (report.reference_sql, report.sql) =
                (case.reference_sql().map(str::to_owned), run.reply.sql.clone());
        }
        Ok((report, tape))
    }
}

/// The command that shows the blamed step.
fn command_for(blame: &Blame, program: &str) -> String {
    let run = blame.run_id.map(|it| it.to_string()).unwrap_or_default();
    let place = format!("{run}@{}", blame.step);
    let quote = if place.contains(['[', '#']) { "\"" } else { "" };
    format!("{program} runs show {quote}{place}{quote}")
}

fn faulted(judgement: &Judgement, inquiry: &Inquiry) -> Option<Suspect> {
    let Judgement { conclusion, faithfulness, reason } = judgement;
    let mut suspect =
        inquiry.misworded(&format!("The judge says: {reason}")).so(Certainty::Inferred);
    if *faithfulness < LEAST_GRADE {
        suspect.blame.subject = Subject::Faithfulness;
    }
    let expected = inquiry.trial.case.expected.conclusion.as_deref().unwrap_or("a good answer");
    (conclusion.min(*faithfulness) < LEAST_GRADE)
        .then(|| suspect.between(expected, inquiry.run.said()))
}
