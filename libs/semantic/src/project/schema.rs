//! The JSON Schema of the project file, for editors. It knows keys and shapes, and not names.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::file::{List, ProjectFile, ShortOrFull, Text};

/// In draft 7, which editors know best.
pub fn json_schema() -> Schema {
    let mut settings =
        SchemaSettings::draft07().with_transform(RecursiveTransform(as_yaml_is_read));
    // Otherwise a wrong key is reported as "matches none of the alternatives", and not by name.
    settings.inline_subschemas = true;
    settings.into_generator().into_root_schema_for::<ProjectFile>()
}

/// The loader takes `2024` and `true` as text, and a heading with nothing under it as empty.
fn as_yaml_is_read(schema: &mut Schema) {
    // Strict validators refuse formats such as `uint32`.
    schema.remove("format");
    let has = |keys: [&str; 2]| keys.iter().any(|key| schema.get(*key).is_some());
    let (is_a_keyword, needs_content) = (has(["enum", "const"]), has(["required", "minItems"]));
    let Some(written) = schema.get_mut("type") else { return };
    let mut types = written.as_array().cloned().unwrap_or_else(|| vec![written.clone()]);
    let further: &[&str] = match types[0].as_str() {
        Some("string") if !is_a_keyword => &["number", "boolean"],
        Some("object" | "array") if !needs_content && types.len() == 1 => &["null"],
        _ => return,
    };
    types.extend(further.iter().copied().map(Value::from));
    *written = types.into();
}

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl JsonSchema for List {
    fn schema_name() -> Cow<'static, str> {
        "List".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        ShortOrFull::<String, Vec<String>>::json_schema(generator)
    }
}

impl<Short: JsonSchema, Full: JsonSchema> JsonSchema for ShortOrFull<Short, Full> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}_or_{}", Short::schema_name(), Full::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [Short::json_schema(generator), Full::json_schema(generator)]})
    }
}
