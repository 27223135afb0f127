//! Which crate may depend on which, as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

/// These know nothing of data questions.
const GENERAL: &str = "graph runtime protocol postgres store http lineage demo";
/// These know questions, and reach no database or network.
const PURE: &str = "semantic policies sql analysis attribution draft exchange matching reconcile";
/// A crate may depend on its own layer and on those before it.
const LAYERS: [&str; 7] = [
    GENERAL,
    PURE,
    "files sources llm prompts knowledge sandbox provenance telemetry",
    "state learning",
    "nodes",
    "agent",
    "evals worker server askgraph",
];

fn cargo(arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' ')).arg("--frozen").current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What each of our crates names in its manifest, outside its tests. Ours lose their prefix.
struct Crates(BTreeMap<String, BTreeSet<String>>);

impl Crates {
    fn read() -> Self {
        let all: Value =
            serde_json::from_str(&cargo("metadata --format-version 1 --no-deps")).unwrap();
        let name = |it: &Value| it["name"].as_str().unwrap().replace("askgraph-", "");
        let entry = |package: &Value| {
            let dependencies = package["dependencies"].as_array().unwrap().iter();
            (name(package), dependencies.filter(|it| it["kind"] != "dev").map(name).collect())
        };
        Self(all["packages"].as_array().unwrap().iter().map(entry).collect())
    }

    fn reaches(&self, from: &str, to: &str) -> bool {
        self.0.get(from).into_iter().flatten().any(|it| it == to || self.reaches(it, to))
    }

    fn users_of(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(_, it)| it.contains(name)).map(|(user, _)| &**user).collect()
    }
}

#[test]
fn dependencies_point_down_the_layers() {
    let crates = Crates::read();
    let layer = |name: &str| {
        let found = LAYERS.iter().position(|layer| layer.split(' ').any(|it| it == name));
        found.unwrap_or_else(|| panic!("`{name}` is in no layer"))
    };
    for (name, dependencies) in &crates.0 {
        for dependency in dependencies.iter().filter(|it| crates.0.contains_key(*it)) {
            assert!(layer(dependency) <= layer(name), "`{name}` depends on `{dependency}`");
        }
    }
    // Cargo allows no cycle, so none of these can also point back.
    for pair in ["sources", "sql", "policies", "semantic"].windows(2) {
        assert!(crates.0[pair[0]].contains(pair[1]), "{pair:?}");
    }
}

#[test]
fn pure_crates_have_no_means_to_reach_a_database_or_the_network() {
    let crates = Crates::read();
    for name in PURE.split(' ').chain(["graph"]) {
        for means in ["tokio", "sqlx", "reqwest"] {
            assert!(!crates.reaches(name, means), "`{name}` reaches {means}");
        }
    }
}

#[test]
fn front_ends_go_through_the_agent_and_large_libraries_have_one_user() {
    let crates = Crates::read();
    for front_end in ["askgraph", "server", "worker"] {
        for inner in ["nodes", "policies", "sources", "sql", "store", "sqlx"] {
            assert!(!crates.0[front_end].contains(inner), "`{front_end}` depends on `{inner}`");
        }
    }
    assert_eq!(crates.users_of("datafusion"), ["files"]);
    assert_eq!(crates.users_of("temporalio-sdk"), ["worker"]);
    assert_eq!(crates.users_of("clap"), ["askgraph"]);
    // In `llm` it serves the scripted model of the feature `testing`.
    assert_eq!(crates.users_of("axum"), ["llm", "protocol", "server"]);
}

/// `cargo tree` resolves one package's features as for a crate that depends on it alone.
#[test]
fn a_crate_taken_alone_leaves_out_what_it_does_not_need() {
    for (package, absent) in [
        ("askgraph-runtime", "askgraph-agent askgraph-semantic axum datafusion reqwest"),
        ("askgraph-protocol", "askgraph-agent askgraph-semantic datafusion reqwest"),
        ("askgraph-server", "datafusion temporalio-sdk"),
        ("askgraph --no-default-features", "datafusion temporalio-sdk"),
    ] {
        let tree = cargo(&format!("tree --edges no-dev --prefix none --package {package}"));
        let built: BTreeSet<_> = tree.lines().filter_map(|it| it.split(' ').next()).collect();
        assert!(built.contains("askgraph-graph"), "{tree}");
        for name in absent.split(' ') {
            assert!(!built.contains(name), "{package} pulls in {name}");
        }
    }
}
