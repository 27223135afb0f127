//! Adds "remember that …" to the caller's own memory.

use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_learning::{LONGEST_NOTE, LearningError, MemoryChange};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::Intent;
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_state::{GraphState, Presentation, Update};
use jiff::Timestamp;

use crate::setting::{Context, Step, given, refuse};
use crate::{Env, World};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let Intent::Remember { note } = given(&state.intent, "intent")? else {
        return Err("the intent is not to remember something".into());
    };
    let (language, say) = (state.language, |sentence| {
        Some(Presentation { sentence, chart: None, read_as: Vec::new() })
    });
    // Only its user may write to a memory, and here a model chose the words.
    if state.within.is_some() {
        let message =
            say!(language, "Say what to remember on its own.", "要记住的内容请单独告诉我。");
        return Ok(refuse("remember", vec![Issue::new(Gate::Clarify, "", message)]));
    } else if state.explain_only {
        let sentence =
            say!(language, "This would be added to your memory.", "这句话会加入你的记忆。");
        return Ok(Update { presentation: say(sentence), ..Update::noting("nothing was saved") });
    }
    let add = |world: Arc<World>| async move {
        let change = MemoryChange::Add(note.clone());
        match world.learning.change_memory(&env.caller, &change, Timestamp::now()).await {
            Ok(_) => Ok(Ok(world.learning.synonym_in(note))),
            Err(LearningError::NoteLength { .. }) => Ok(Err(say!(
                language,
                "A note has {LONGEST_NOTE} characters at most.",
                "一条记忆最多{LONGEST_NOTE}个字。"
            ))),
            Err(LearningError::MemoryFull(most)) => Ok(Err(say!(
                language,
                "Your memory holds {most} notes already. Forget one first.",
                "你的记忆已有{most}条，请先删除一条。"
            ))),
            Err(error) => Err(error),
        }
    };
    let sentence = match context.try_effect("remember", note, add).await? {
        Err(message) => return Ok(refuse("remember", vec![Issue::new(Gate::Intent, "", message)])),
        Ok(Some(it)) => say!(
            language,
            "Noted. In your questions “{}” now means “{}”.",
            "记住了。以后你的问题里，“{}”按“{}”理解。",
            it.words,
            it.meant
        ),
        Ok(None) => say!(
            language,
            "Noted. Only a language model reads this note, so it does not change the questions that are answered without one.",
            "记住了。这条记忆只有语言模型会参考，不会改变无需模型就能回答的问题。"
        ),
    };
    let table = Table::explored(
        [("note".to_owned(), false)].into_iter(),
        vec![vec![Value::Text(note.as_str().into())]],
        1,
    );
    Ok(Update {
        table: Some(Arc::new(table)),
        presentation: say(sentence),
        ..Update::noting("saved a note")
    })
}
