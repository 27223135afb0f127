//! What exploratory SQL may read.
//!
//! A statement can compute anything from the rows that it is given, so rights are decided for
//! whole fields and datasets, whatever is then done with them.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::{Aggregate, DatasetId, Explore, FieldId, Function, Project};
use askgraph_semantic::query::Query;
use askgraph_semantic::say;

use super::origins::{is_computed_from, share_a_table};
use super::{AuthorizedPlan, Scope};

/// The proof that a caller may run exploratory SQL. Only [`Scope::explore`] makes one.
pub struct Exploration<'a> {
    scope: &'a Scope<'a>,
    /// The aggregates of the metrics that the role's list leaves out.
    withheld: Vec<&'a Aggregate>,
    /// The datasets whose rows those count. Any SELECT could count them too.
    counted: Vec<&'a DatasetId>,
}

/// A dataset that exploratory SQL may read, under the rules that come with it.
pub struct AuthorizedDataset<'a> {
    scope: &'a Scope<'a>,
    query: Query,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Open,
    Masked,
    Withheld,
}

impl<'a> Scope<'a> {
    pub fn may_explore(&self) -> bool {
        self.exploring() != Explore::Off
    }

    pub fn explore(&'a self) -> Result<Exploration<'a>, Issue> {
        if !self.may_explore() {
            let message = say!(
                self.language,
                "Your role may not run exploratory SQL. The owner can allow it with `explore` in the project file.",
                "你的角色无权运行探索性SQL。所有者可以在项目文件里用`explore`开启。"
            );
            return Err(Issue::new(Gate::Permission, "", message));
        }
        let withheld: Vec<_> = self.withheld().collect();
        let counts_rows = |it: &&&Aggregate| {
            let key = &self.project[&it.dataset].key;
            it.function == Function::Count
                || it.argument.fields.iter().all(|field| key.contains(field))
        };
        let counted = withheld.iter().filter(counts_rows).map(|it| &it.dataset).collect();
        Ok(Exploration { scope: self, withheld, counted })
    }

    pub fn needs_approval(&self) -> bool {
        self.exploring() == Explore::Approve
    }

    fn exploring(&self) -> Explore {
        self.user.as_ref().map_or(Explore::On, |(_, role)| role.explore)
    }
}

impl<'a> Exploration<'a> {
    pub fn project(&self) -> &'a Project {
        self.scope.project
    }

    pub fn language(&self) -> Language {
        self.scope.language
    }

    pub fn needs_approval(&self) -> bool {
        self.scope.needs_approval()
    }

    pub fn open(&self, dataset: &DatasetId) -> Option<AuthorizedDataset<'a>> {
        let project = self.project();
        let is_counted = |it: &&DatasetId| share_a_table(project, &project[*it], &project[dataset]);
        (self.scope.may_read(dataset) && !self.counted.iter().any(is_counted)).then(|| {
            // The least that can be asked of a dataset. It carries the same rules as any other.
            let query = Query::Repeats(Unique::Key(dataset.clone()));
            AuthorizedDataset { scope: self.scope, query }
        })
    }

    /// That of a field whose dataset is [open](Self::open).
    pub fn access(&self, field: &FieldId) -> Access {
        let project = self.project();
        let inputs = self.withheld.iter().flat_map(|it| &it.argument.fields);
        let is_tied = |input: &FieldId| {
            is_computed_from(project, field, input) || is_computed_from(project, input, field)
        };
        // The distinct keys in a child would count its parent's rows.
        let to_counted = project.joins.iter().filter(|join| self.counted.contains(&&join.to));
        let pointers = to_counted.flat_map(|join| &join.on).map(|(many, _)| many);
        if !self.scope.may_show(field) || inputs.chain(pointers).any(is_tied) {
            Access::Withheld
        } else if self.scope.masks(field) {
            Access::Masked
        } else {
            Access::Open
        }
    }

    /// Whether rows that the project leaves out must stay unknown, as they need not to its owner.
    pub fn is_for_a_role(&self) -> bool {
        self.scope.user.is_some()
    }

    /// What an answer must say about the rules on these datasets.
    pub fn notices(&self, datasets: &[DatasetId], shows_a_mask: bool) -> Vec<String> {
        let restricted = datasets.iter().any(|it| self.scope.rows.permits.contains_key(it));
        self.scope.rule_notices(restricted, shows_a_mask)
    }

    pub fn refusal(&self, words: &str) -> Issue {
        self.scope.refusal(words)
    }
}

impl AuthorizedDataset<'_> {
    /// The row rules and masks, in the form that every other statement takes them in.
    pub fn plan(&self) -> AuthorizedPlan<'_> {
        AuthorizedPlan { scope: self.scope, query: &self.query }
    }
}
