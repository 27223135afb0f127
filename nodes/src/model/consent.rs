//! What a model's ledger takes on trust, and the gate at which the user agrees to it or not.

use askgraph_policies::gates::Trust;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::Entry;
use askgraph_semantic::resolver::{Clarification, Decision, Offer};
use askgraph_semantic::say;
use askgraph_state::{Consulted, GraphState, LooseReading, Update};

use super::{changing, give_up};
use crate::Env;
use crate::setting::refuse;

const YES: &str = "yes";
const NO: &str = "no";

/// Marks the loose mappings, and asks about those that could hide a wrong number.
pub fn weigh(trust: &Trust, state: &GraphState, env: &Env) -> Update {
    let language = state.language;
    let reading = |entry: &&Entry| LooseReading {
        words: entry.words.clone(),
        meant: env.describer(state).binding(&entry.binding).1,
    };
    let readings: Vec<_> = trust.loose.iter().map(reading).collect();
    let inherited =
        state.readings.iter().filter(|it| !readings.contains(it) && is_in_use(it, state, env));
    let mut update = Update {
        readings: Some(inherited.chain(&readings).cloned().collect()),
        ..Update::noting(format!("passed the gates, with {} on the model's word", readings.len()))
    };
    let agreed = state.model.iter().flat_map(|it| &it.proposed).any(|it| it.agreed);
    if agreed || state.explain_only || trust.doubtful.is_empty() && trust.left_out.is_empty() {
        return update;
    }
    let entries = state.proposal.iter().flat_map(|proposal| &proposal.ledger);
    let whole: Vec<_> = entries.map(|entry| reading(&entry).meant).collect();
    let whole = say!(
        language,
        "I would answer with: {}.",
        "我会这样回答：{}。",
        whole.join(language.pick("; ", "；"))
    );
    let message = [Some(whole), read_as(&readings, state), left_out(&trust.left_out, state)];
    let message = message.into_iter().flatten().collect::<Vec<_>>().join(language.pick(" ", ""));
    let doubted = trust.doubtful.iter().map(|it| it.words.as_str());
    let words = doubted.chain(trust.left_out.iter().copied()).collect::<Vec<_>>().join(", ");
    if state.within.is_some() {
        let message = say!(
            language,
            "{message} Ask it on its own to agree to that.",
            "{message}请单独提问以便确认。"
        );
        return refuse("validate", vec![Issue::new(Gate::Clarify, words, message)]);
    }
    let option = |id: &str, label: &str| Offer {
        id: id.into(),
        label: label.into(),
        recommended: id == YES,
        decision: Decision::Pick { topic: "reading".into(), key: id.into() },
    };
    let message = say!(language, "{message} Is that what you mean?", "{message}是这个意思吗？");
    update.clarification = Some(Clarification {
        issue: Issue::new(Gate::Grounding, words, message),
        options: vec![
            option(YES, language.pick("Yes, answer it that way", "是，就这样回答")),
            option(NO, language.pick("No", "不是")),
        ],
    });
    update
}

pub fn accept(state: &GraphState, _: &Env, option_id: String) -> Result<Update, String> {
    match option_id.as_str() {
        YES => Ok(changing("the user agreed", [Consulted::Agreed])),
        NO => {
            let message =
                say!(state.language, "The model's reading was not used.", "没有采用模型的理解。");
            Ok(give_up(state, "consent", vec![Issue::new(Gate::Grounding, "", message)]))
        }
        other => Err(format!("there is no option `{other}`; the options are {YES}, {NO}")),
    }
}

/// What a governed answer says about the model's part in it.
pub fn notices(state: &GraphState, env: &Env) -> impl Iterator<Item = String> {
    let spans = state.model.iter().flat_map(|it| &it.proposed);
    let spans = spans.filter(|it| it.agreed || state.explain_only);
    let words: Vec<_> =
        spans.flat_map(|it| &it.left_out).filter_map(|it| state.question.get(it.clone())).collect();
    let readings: Vec<_> =
        state.readings.iter().filter(|it| is_in_use(it, state, env)).cloned().collect();
    [read_as(&readings, state), left_out(&words, state)].into_iter().flatten()
}

/// A follow-up inherits a reading with its entry, and may replace both.
fn is_in_use(reading: &LooseReading, state: &GraphState, env: &Env) -> bool {
    state.proposal.iter().flat_map(|proposal| &proposal.ledger).any(|entry| {
        entry.words == reading.words
            && env.describer(state).binding(&entry.binding).1 == reading.meant
    })
}

fn read_as(readings: &[LooseReading], state: &GraphState) -> Option<String> {
    let language = state.language;
    let each = readings.iter().map(|LooseReading { words, meant }| {
        say!(language, "“{words}” as {meant}", "把“{words}”理解为{meant}")
    });
    let all = language.all_of(&each.collect::<Vec<_>>());
    (!readings.is_empty()).then(|| say!(language, "A model read {all}.", "模型{all}。"))
}

fn left_out(words: &[&str], state: &GraphState) -> Option<String> {
    let all = state.language.all_of(&words.iter().map(|it| format!("“{it}”")).collect::<Vec<_>>());
    (!words.is_empty()).then(|| say!(state.language, "This leaves out {all}.", "没有考虑{all}。"))
}
