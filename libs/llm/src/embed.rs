//! Turns texts into vectors.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::fault::Fault;
use crate::retries::Retries;
use crate::{CallLog, Client, Failure, FailureKind, body, estimate_tokens};

const BATCH: usize = 64;
/// DashScope takes no more at once.
const SMALL_BATCH: usize = 10;
const LONGEST_TEXT_TOKENS: u64 = 8000;
const SHORTEST_CUT_TOKENS: u64 = 64;
const TOO_LONG: [&str; 6] =
    ["too large", "too long", "context length", "context size", "input length", "less than"];

/// How much is sent at once. It shrinks when the server complains.
struct Portion {
    texts: usize,
    tokens_each: u64,
}

#[derive(Deserialize)]
struct Entry {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Client {
    /// One vector for each text, in order. A text too long for the model stands for its start.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let tokens_each = self.context_tokens().map_or(LONGEST_TEXT_TOKENS, u64::from);
        let mut portion = Portion { texts: BATCH, tokens_each };
        let mut vectors: Vec<Vec<f32>> = Vec::with_capacity(texts.len());
        while vectors.len() < texts.len() {
            let (mut retries, mut log) = (Retries::of(self), CallLog::default());
            let rest = &texts[vectors.len()..];
            let batch = self.embed_first(rest, &mut portion, &mut retries, &mut log).await;
            let width = vectors.first().map(Vec::len);
            let batch = batch.and_then(|batch| check_widths(batch, width));
            vectors.extend(self.settle(batch, &retries, &mut log)?);
        }
        Ok(vectors)
    }

    async fn embed_first(
        &self,
        texts: &[String],
        portion: &mut Portion,
        retries: &mut Retries<'_>,
        log: &mut CallLog,
    ) -> Result<Vec<Vec<f32>>, Fault> {
        loop {
            retries.begin()?;
            let input: Vec<_> =
                texts.iter().take(portion.texts).map(|it| start(it, portion.tokens_each)).collect();
            let sizes = || input.iter().map(|text| estimate_tokens(text));
            let body = json!({"model": self.name(), "input": input, "encoding_format": "float"});
            let body = body::with_extra(body, &self.settings);
            let work = async {
                self.transport.json(self.transport.post("embeddings", &body).await?).await
            };
            let fault = match retries.in_time(work).await {
                Ok(reply) => {
                    let counted = reply["usage"]["prompt_tokens"].as_u64();
                    log.input_tokens = counted.unwrap_or_else(|| sizes().sum());
                    log.estimated = counted.is_none();
                    return in_order(&reply["data"], input.len());
                }
                Err(fault) => fault,
            };
            let half = sizes().max().unwrap_or_default() / 2;
            if fault.mentions(&["batch size is invalid", "per request"])
                && input.len() > SMALL_BATCH
            {
                portion.texts = SMALL_BATCH;
            } else if fault.mentions(&TOO_LONG) && half >= SHORTEST_CUT_TOKENS {
                portion.tokens_each = half;
            } else {
                retries.wait_after(fault).await?;
            }
        }
    }
}

fn start(text: &str, tokens: u64) -> &str {
    // OpenAI refuses an empty text.
    let mut text = if text.trim().is_empty() { "." } else { text };
    while let Some(size) = Some(estimate_tokens(text)).filter(|size| *size > tokens) {
        text = &text[..text.floor_char_boundary((text.len() as u64 * tokens / size) as usize)];
    }
    text
}

fn in_order(data: &Value, count: usize) -> Result<Vec<Vec<f32>>, Fault> {
    let mut entries = Vec::<Entry>::deserialize(data).map_err(|_| unusable())?;
    entries.sort_by_key(|entry| entry.index);
    let is_placed = |(place, entry): (usize, &Entry)| entry.index.is_none_or(|it| it == place);
    if entries.len() != count || !entries.iter().enumerate().all(is_placed) {
        return Err(unusable());
    }
    Ok(entries.into_iter().map(|entry| entry.embedding).collect())
}

fn check_widths(batch: Vec<Vec<f32>>, width: Option<usize>) -> Result<Vec<Vec<f32>>, Fault> {
    let width = width.or(batch.first().map(Vec::len)).filter(|width| *width > 0);
    let is_sound = |it: &Vec<f32>| Some(it.len()) == width && it.iter().all(|it| it.is_finite());
    if batch.iter().all(is_sound) { Ok(batch) } else { Err(unusable()) }
}

fn unusable() -> Fault {
    Fault::new(FailureKind::Malformed, "The server did not give one sound vector for each text.")
}
