//! What of a reply's content is text, reasoning or a call, wherever the pieces break.

use askgraph_llm::FailureKind;
use futures_util::stream;
use serde_json::json;

use crate::support::{Heard, ask, models, question, with_tool};
use crate::wire::*;

async fn hear(text: &str, piece: usize) -> Heard {
    let characters: Vec<_> = text.chars().collect();
    let events = characters.chunks(piece).map(|it| content(&String::from_iter(it)));
    let server = sending(events.collect()).await;
    ask(&models(&server.url(), "tools: native"), &with_tool("Oslo?")).await
}

#[tokio::test]
async fn reasoning_and_calls_are_never_shown() {
    let call = r#"{"name": "weather", "arguments": {"city": "Oslo"}}"#;
    let prose = "a <b> {c} ```{\"name\": \"d\"}``` <thi";
    for (written, text, reasoning, calls) in [
        ("<think>\nHm {\n</think>\n\n下雨。 Yes\n".into(), "下雨。 Yes", Some("Hm {"), 0),
        ("<think></think> 1 < 2".into(), "1 < 2", None, 0),
        (prose.into(), prose, None, 0),
        (format!("Let me look.\n<tool_call>{call}</tool_call>"), "Let me look.", None, 1),
        (format!("Both:\n```json\n{call}\n{call}\n```\nDone"), "Both:", None, 2),
        (format!("[{call}, {call}]"), "", None, 2),
        (format!("For {{x}}: {call}"), "For {x}:", None, 1),
        (format!("<think>{call}</think>No."), "No.", Some(call), 0),
        (r#"{"city": "Oslo"}"#.into(), "", None, 1),
        (r#"{"tool": "weather", "parameters": "{\"city\": \"Oslo\"}"}"#.into(), "", None, 1),
    ] {
        for piece in [1, 2, 3, 7, 1000] {
            let heard = hear(&written, piece).await;
            let turn = heard.turn();
            assert_eq!((turn.text.as_str(), turn.reasoning.as_deref()), (text, reasoning));
            assert_eq!(heard.arguments(), json!(vec![json!({"city": "Oslo"}); calls]), "{written}");
        }
    }
}

#[tokio::test]
async fn a_reply_without_text_or_a_readable_call_is_malformed() {
    let many = r#"{"city": "Oslo"}"#.repeat(65);
    for written in [" ", "<think>Hm", "{'name': 'weather', 'arguments': {}}", &many] {
        let heard = hear(written, 3).await;
        heard.failure(FailureKind::Malformed);
        assert!(heard.pieces.is_empty());
    }
}

#[tokio::test]
async fn a_template_that_opens_the_reasoning_itself_is_learned() {
    let server = sending(vec![content("Hm, well."), content("</think>"), content("Yes")]).await;
    let models = models(&server.url(), "");
    ask(&models, &question("Hi")).await;
    let heard = ask(&models, &question("Hi")).await;
    let turn = heard.turn();
    assert_eq!((turn.text.as_str(), turn.reasoning.as_deref()), ("Yes", Some("Hm, well.")));
}

#[tokio::test]
async fn a_stream_reads_the_same_however_it_is_framed() {
    let plain = [line(&content("上海")), line(&content("下雨")), line(&finish("stop"))].concat();
    let plain = String::from_utf8(plain).unwrap();
    for (framed, piece) in [
        (plain.clone(), 1),
        (plain.replace('\n', "\r\n"), 5),
        (plain.replace("data: ", "event: chunk\ndata:"), 5),
        (plain.trim_end().into(), 5),
        (format!("\u{feff}{plain}"), 1000),
    ] {
        let pieces: Vec<_> = framed.as_bytes().chunks(piece).map(Vec::from).collect();
        let server = provider(move |_, _| raw_events(stream::iter(pieces.clone()))).await;
        assert_eq!(ask(&models(&server.url(), ""), &question("Hi")).await.turn().text, "上海下雨");
    }
}
