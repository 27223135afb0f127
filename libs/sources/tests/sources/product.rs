//! A database and a project, and a contract's way through the product from the gates to the table.

use askgraph_analysis::{Table, merge};
use askgraph_policies::gates::{self, Case};
use askgraph_policies::{Caller, Scope, authorize};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::language::Language;
use askgraph_semantic::plan::{Lessons, Plan};
use askgraph_semantic::project::Project;
use askgraph_semantic::proposal::{Binding, Entry, Origin, Proposal};
use askgraph_semantic::query::Query;
use askgraph_semantic::resolver::{Discovered, Resolver};
use askgraph_sources::Sources;
use askgraph_sql::{probes, render_exactly, wanted};
use tempfile::TempDir;

use crate::stores::{self, Store};

pub struct Product {
    pub project: Project,
    sources: Sources,
    _folder: TempDir,
}

pub struct Answer {
    pub table: Table,
    pub sql: Vec<String>,
}

pub fn proposal(bindings: Vec<Binding>) -> Proposal {
    let entry = |binding| Entry {
        words: String::new(),
        spans: Vec::new(),
        origin: Origin::Earlier,
        binding,
    };
    Proposal { ledger: bindings.into_iter().map(entry).collect() }
}

impl Product {
    pub async fn new(store: Store, project: &str, tables: &[stores::Table]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = project.replace("ADDRESS", &store.load(folder.path(), tables).await);
        let mut project =
            Project::parse(&project).unwrap_or_else(|error| panic!("{error}\n{project}"));
        Self {
            sources: Sources::of(&mut project, folder.path()).unwrap(),
            project,
            _folder: folder,
        }
    }

    pub async fn answer(&self, proposal: &Proposal, caller: &Caller) -> Result<Answer, Issue> {
        let (project, language) = (&self.project, Language::English);
        let (contract, describer) = (Contract::compile(proposal), Describer { project, language });
        let scope = Scope::of(caller, project, language)?;
        let first = |mut issues: Vec<Issue>| issues.remove(0);
        scope.check(proposal).map_err(first)?;
        let plan = Plan::new(&contract, &Lessons::default(), describer, &|_| true)?;
        let case = Case {
            question: "",
            resolver: &Resolver::new(project, "", jiff::civil::date(2025, 1, 1)),
            describer,
            proposal,
            contract: &contract,
            found: &Discovered::default(),
            earlier: Some(proposal),
            decisions: &[],
        };
        gates::check(&case).map_err(first)?;
        let (mut results, mut sql) = (Vec::new(), Vec::new());
        for query in plan.aggregations.iter().cloned().map(Query::Aggregation) {
            let (plan, database) = (authorize(&query, &scope)?, self.sources.open("db").unwrap());
            let schema = database.schema(project, &wanted(&plan)).await.unwrap();
            let found = database.number_storage(&probes(&plan, &schema)).await.unwrap();
            let statement = render_exactly(&plan, &schema, &found);
            let rows = database.rows(&statement).await;
            results.push(rows.unwrap_or_else(|error| panic!("{error}\n{}", statement.sql())));
            sql.push(statement.sql().to_owned());
        }
        let results: Vec<_> = results.iter().map(Vec::as_slice).collect();
        let (rows, cuts) = merge(&contract, &plan, &results, project);
        Ok(Answer { table: Table::lock(rows, cuts.truncated, &contract, describer), sql })
    }
}
