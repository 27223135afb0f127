//! Makes the cited result the answer. Words that rest on no result are no answer.

use askgraph_prompts::experts::{Report, Standing};
use askgraph_prompts::results::clipped;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::say;
use askgraph_state::{Basis, Consulted, GraphState, Part, Presentation, Update};

use super::cautions;
use crate::Env;
use crate::model::narrate::facts;
use crate::model::{changing, consultation, give_up, turn};
use crate::setting::Step;

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (model, language) = (consultation(state)?, state.language);
    let Some(Report { status, text, .. }) = &model.report else {
        return Ok(give_up(state, "conclude", vec![turn::out_of_budget(state, "")]));
    };
    if model.subagent.is_some() {
        return Ok(Update::noting(status.name()));
    }
    let facts = facts(state, env)?;
    let said = text.as_deref().filter(|text| facts.unfounded(text).is_none());
    let said = said.map(|text| format!(" “{}”", clipped(text.trim(), 400))).unwrap_or_default();
    let (Some(part), true) = (model.cited(), status.is_done()) else {
        let message = match status {
            Standing::NeedsContext => {
                say!(
                    language,
                    "A language model needs to know more.{said}",
                    "语言模型需要更多信息。{said}"
                )
            }
            Standing::Blocked => {
                say!(
                    language,
                    "A language model could not answer it either.{said}",
                    "语言模型也无法回答。{said}"
                )
            }
            _ => say!(
                language,
                "A language model replied, but from no data, so its reply is not shown.",
                "语言模型给出了回复，但没有数据依据，因此不予显示。"
            ),
        };
        return Ok(give_up(state, "conclude", vec![Issue::new(Gate::ModelReply, "", message)]));
    };
    let mut notices = vec![label(part, state)];
    // The model's words may quote any result.
    let computed = model.evidence.iter().any(|it| it.basis == Basis::Python);
    if computed && part.basis != Basis::Python {
        notices.push(say!(
            language,
            "Some of this run's results were computed by Python that a language model wrote, and not by the platform.",
            "本次运行的部分结果由语言模型编写的Python算出，而不是平台算出的。"
        ));
    }
    notices.extend(part.notices.iter().cloned());
    notices.extend(cautions::of(part, state, env)?);
    if *status == Standing::DoneWithConcerns {
        notices.push(say!(
            language,
            "The model is unsure of it.{said}",
            "模型对此没有把握。{said}"
        ));
    }
    let sentence =
        [std::slice::from_ref(&part.answer), &notices].concat().join(language.pick(" ", ""));
    Ok(Update {
        table: Some(part.table.clone()),
        presentation: Some(Presentation { sentence, chart: None, read_as: Vec::new() }),
        ..changing(status.name(), [Consulted::Noticed(notices)])
    })
}

fn label(part: &Part, state: &GraphState) -> String {
    let (language, asked) = (state.language, &part.question);
    match part.basis {
        Basis::Exploratory => say!(
            language,
            "This is exploratory: a language model wrote the SQL, and no contract vouches for it.",
            "这是探索性结果：SQL由语言模型编写，没有经过契约校验。"
        ),
        Basis::Governed => say!(
            language,
            "This is exploratory: its figures are governed, but a language model chose to ask “{asked}”.",
            "这是探索性结果：数字经过校验，但“{asked}”这个问法是语言模型选的。"
        ),
        Basis::Python => say!(
            language,
            "This is exploratory: it was computed by Python that a language model wrote, and not by the platform.",
            "这是探索性结果：由语言模型编写的Python算出，而不是平台算出的。"
        ),
        Basis::Operations => {
            say!(language, "This is from askgraph's own checks.", "结果来自askgraph自己的检查。")
        }
        Basis::Documents => say!(
            language,
            "This is from the project's documents, and not from its data.",
            "这来自项目的文档，而不是数据。"
        ),
    }
}
