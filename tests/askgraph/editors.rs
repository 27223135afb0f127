//! What shells and editors are given: completions, and the project file's schema.

use std::process::Command;

use serde_json::Value;

use crate::place::Place;

const DEMO: &str = include_str!("../../libs/demo/src/askgraph.yaml");
/// Prints what a validator has against the file, given the schema that its first line names.
const VALIDATE: &str = "
import json, jsonschema, yaml
text = open('askgraph.yaml', encoding='utf-8').read()
schema = json.load(open(text.splitlines()[0].split('$schema=')[1], encoding='utf-8'))
jsonschema.Draft7Validator.check_schema(schema)
for error in jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(text)):
    print(error.json_path, error.message)
";

fn printed_by(program: &str, script: &str, place: &Place) -> String {
    let output =
        Command::new(program).args(["-c", script]).current_dir(place.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

async fn drafted() -> (Place, String) {
    let place = Place::with_project().await;
    std::fs::remove_file(place.path("askgraph.yaml")).unwrap();
    assert_eq!(place.run(&["init", "data.sqlite", "--schema"]).0, 0);
    let draft = std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    (place, draft)
}

#[test]
fn each_shell_gets_a_script_without_the_hidden_commands() {
    let place = Place::empty();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let (code, script, _) = place.run(&["completions", shell]);
        assert!(code == 0 && script.contains("keep-runs"), "{shell}");
        assert!(!script.contains("deliver-spans"), "{shell}");
    }
    assert!(!place.path("home").exists());
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_options() {
    let place = Place::empty();
    std::fs::write(place.path("script"), place.run(&["completions", "bash"]).1).unwrap();
    let complete = |before: &str, word: &str| {
        let script = format!(
            "source ./script; COMP_WORDS=(askgraph {before} {word})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _askgraph askgraph {word} ${{COMP_WORDS[COMP_CWORD - 1]}}; printf %s \"${{COMPREPLY[*]}}\""
        );
        printed_by("bash", &script, &place)
    };
    assert_eq!(complete("", "sche"), "schema");
    assert_eq!(complete("runs", "rep"), "replay");
    assert_eq!(complete("ask", "--tod"), "--today");
    assert_eq!(complete("runs list", "--ho"), "--home");
}

#[tokio::test]
async fn the_schema_describes_every_key_and_allows_no_other() {
    fn count_keys(schema: &Value) -> usize {
        match schema {
            Value::Array(items) => items.iter().map(count_keys).sum(),
            Value::Object(parts) => {
                let keys = schema["properties"].as_object().into_iter().flatten();
                let checked = keys.inspect(|(key, about)| {
                    assert!(about["description"].is_string(), "`{key}` has no comment");
                    assert_eq!(schema["additionalProperties"], false, "beside `{key}`");
                });
                checked.fold(0, |count, _| count + 1)
                    + parts.values().map(count_keys).sum::<usize>()
            }
            _ => 0,
        }
    }
    let (place, draft) = drafted().await;
    let schema = place.run(&["schema"]).1;
    assert!(count_keys(&serde_json::from_str(&schema).unwrap()) > 100);
    assert!(draft.starts_with("# yaml-language-server: $schema=./askgraph.schema.json\n"));
    assert_eq!(std::fs::read_to_string(place.path("askgraph.schema.json")).unwrap(), schema);
    assert_eq!(place.run(&["check"]).0, 0);
}

#[tokio::test]
#[ignore = "needs the Python of .ci/services"]
async fn a_validator_passes_real_projects_and_names_a_misspelt_key() {
    let python = std::env::var("ASKGRAPH_TEST_PYTHON").expect("run this through .ci/services");
    let (place, draft) = drafted().await;
    let modeline = draft.lines().next().unwrap();
    let faults = |project: &str| {
        std::fs::write(place.path("askgraph.yaml"), format!("{modeline}\n{project}")).unwrap();
        printed_by(&python, VALIDATE, &place)
    };
    let terse = "{sources: {db: x}, joins: , datasets: {a: {names: 2024, fields: {b: }}}}";
    for project in [DEMO, &draft, terse] {
        assert_eq!(faults(project), "");
    }
    for (right, wrong, named) in [
        ("\nmetrics:", "\nmetrcs:", "'metrcs' was unexpected"),
        ("role: time", "rol: time", "'rol' was unexpected"),
        ("role: time", "role: date", "'date' is not one of"),
    ] {
        let faults = faults(&DEMO.replacen(right, wrong, 1));
        assert!(faults.contains(named), "{faults}");
    }
}
