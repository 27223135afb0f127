//! What a document holds beyond the specification: vendors' extensions, and proposed keys.
//! Ossie has no access rules and no filters, so converters put theirs there.

use askgraph_semantic::phrase_key::spaced;
use serde_json::Value;

use super::file::Common;
use super::own::VENDOR;
use crate::ImportError;
use crate::document::is_set;
use crate::model::{Carried, Model};

const ACCESS: &str = "access|acl|rls|cls|rlac|policy|policies|security|mask|masked|masking|\
    permission|permissions|grant|grants|roles|confidential|personal|sensitivity|sensitive";
const MEANING: &str = "filter|filters|where|window|additive|cumulative|offset|rolling";
const HARMLESS: &str = "version|dialects|vendors|label|datatype|display|format|unit|units|tags|\
    owner|metadata|id|uri|title|examples|$schema";

/// An access rule stops the import, and whatever may change a number leaves its owner out.
pub fn admit(
    common: &Common,
    subject: &str,
    model: &mut Model,
) -> Result<Carried<()>, ImportError> {
    let stop = |cause| ImportError::Access { subject: format!("`{}`", subject), cause };
    let mut admitted = Ok(());
    for (key, _) in common.unknown.iter().filter(|(_, value)| restricts(value)) {
        if has_word(key, ACCESS) {
            return Err(stop(format!("askgraph does not know `{key}`")));
        } else if !has_word(key, HARMLESS) || has_word(key, MEANING) {
            admitted = Err(format!("askgraph does not know what `{key}` does to it"));
        }
    }
    for extension in common.extensions.iter().filter(|it| it.vendor_name != VENDOR) {
        let (vendor, data) = (&extension.vendor_name, extension.data());
        if let Some(key) = key_with(&data, ACCESS) {
            return Err(stop(format!("its {vendor} extension holds `{key}`")));
        } else if let Some(key) = key_with(&data, MEANING) {
            admitted = Err(format!("its {vendor} extension holds `{key}`, which may change it"));
        }
        model.leave_out("extensions of", vendor, "they are that vendor's own");
    }
    Ok(admitted)
}

fn restricts(value: &Value) -> bool {
    is_set(value) && !value.as_str().is_some_and(|it| it.to_lowercase().starts_with("public"))
}

fn has_word(key: &str, words: &str) -> bool {
    let key = spaced(key).to_lowercase();
    key.split([' ', '-']).any(|word| words.split('|').any(|it| it == word))
}

fn key_with<'a>(data: &'a Value, words: &str) -> Option<&'a str> {
    match data {
        Value::Array(items) => items.iter().find_map(|item| key_with(item, words)),
        Value::Object(entries) => entries.iter().find_map(|(key, value)| {
            let own = Some(key.as_str()).filter(|key| has_word(key, words) && restricts(value));
            own.or_else(|| key_with(value, words))
        }),
        _ => None,
    }
}
