//! A thread's `values`. They stay JSON text throughout, so that no number loses a digit.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::error::Result;

/// A state's fields, with its `messages` one by one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Values {
    #[serde(skip_serializing_if = "Option::is_none")]
    messages: Option<Vec<Message>>,
    #[serde(flatten)]
    fields: BTreeMap<String, Arc<RawValue>>,
}

/// One of a state's `messages`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Message(Arc<RawValue>);

/// What a checkpoint shows.
#[derive(Clone, Debug)]
pub enum View {
    /// All of its values.
    Whole(Values),
    /// The values of the checkpoint before, and then these messages.
    Added(Vec<Message>),
}

/// What the protocol reads of a message.
#[derive(Default, Deserialize)]
pub(crate) struct Envelope {
    pub id: Option<String>,
    #[serde(alias = "role")]
    pub r#type: Option<String>,
}

impl Message {
    /// Clients expect at least `type`, `id` and `content`.
    pub fn new(message: &impl Serialize) -> Result<Self> {
        Ok(Self(to_raw_value(message)?.into()))
    }

    /// The length of its JSON.
    pub fn bytes(&self) -> usize {
        self.0.get().len()
    }

    pub(crate) fn envelope(&self) -> Envelope {
        serde_json::from_str(self.0.get()).unwrap_or_default()
    }
}

impl Values {
    /// A state that is no JSON object is put under `state`.
    pub fn of(state: &impl Serialize) -> Result<Self> {
        let whole: Arc<RawValue> = to_raw_value(state)?.into();
        let mut fields: BTreeMap<String, Arc<RawValue>> = serde_json::from_str(whole.get())
            .unwrap_or_else(|_| BTreeMap::from([("state".to_owned(), whole.clone())]));
        let messages: Option<Vec<Message>> =
            fields.get("messages").and_then(|all| serde_json::from_str(all.get()).ok());
        if messages.is_some() {
            fields.remove("messages");
        }
        Ok(Self { messages, fields })
    }

    pub(crate) fn apply(&mut self, view: View) {
        match view {
            View::Whole(values) => *self = values,
            View::Added(messages) => self.messages.get_or_insert_default().extend(messages),
        }
    }

    pub(crate) fn messages(&self) -> &[Message] {
        self.messages.as_deref().unwrap_or_default()
    }

    pub(crate) fn with(mut self, name: &str, value: &impl Serialize) -> Result<Self> {
        self.fields.insert(name.to_owned(), to_raw_value(value)?.into());
        Ok(self)
    }
}

impl schemars::JsonSchema for Values {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ThreadValues".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "object"})
    }
}
