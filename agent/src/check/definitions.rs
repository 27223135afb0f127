//! Metrics, filters and row rules run, and a metric is the product of its factors.

use askgraph_policies::{Caller, Scope};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::language::Language;
use askgraph_semantic::plan::{Lessons, Plan};
use askgraph_semantic::project::{Factors, FilterId, MetricId};
use askgraph_semantic::proposal::{Condition, Filter, Measure};
use askgraph_semantic::query::Query;

use super::{Checker, Finding, Tested, about, error, warning};

impl Checker<'_> {
    pub(super) async fn metric(&self, id: &MetricId) -> Option<Finding> {
        let test = async {
            self.runs(&asking_for(id)).await?;
            if let Some(factors) = self.project[id].factors.as_ref().filter(|it| !it.proven) {
                self.is_product(id, &factors.metrics).await?;
            }
            match self.project[id].condition {
                Some(_) => self.finds_rows(&asking_for(id)).await,
                None => Ok(()),
            }
        };
        about(id, test.await)
    }

    pub(super) async fn filter(&self, id: &FilterId) -> Option<Finding> {
        let condition = Condition::Named(id.clone());
        let datasets = condition.datasets(self.project);
        let dataset = self.project.finest_of(&datasets).or(datasets.first().copied())?.clone();
        let filters = vec![Filter { condition, negated: false }];
        let contract =
            Contract { measures: vec![Measure::Count(dataset)], filters, ..Contract::default() };
        let test = async {
            self.runs(&contract).await?;
            self.finds_rows(&contract).await
        };
        about(id, test.await)
    }

    /// A misspelt value in a `where` runs well enough, and empties every answer.
    async fn finds_rows(&self, contract: &Contract) -> Tested {
        let mut datasets = contract.measures.iter().flat_map(|it| it.datasets(self.project));
        if datasets.any(|id| self.project.is_served(&id)) {
            return Ok(());
        }
        match self.total(contract).await {
            Ok(total) if total.is_nan() || total == 0.0 => warning(
                "With its `where`, all the data comes to nothing. Are the values spelled as they are stored, letter case too?".into(),
            ),
            _ => Ok(()),
        }
    }

    pub(super) async fn user(&self, name: &str) -> Option<Finding> {
        let caller = Caller::User(name.to_owned());
        let test = async {
            let scope = Scope::of(&caller, self.project, Language::English);
            let scope = scope.or_else(|issue| error(issue.message))?;
            for dataset in self.project.roles[&self.project.users[name].role].rows.keys() {
                let mut fields = self.project[dataset].fields.iter();
                let field = fields.find(|field| scope.may_use(field)).cloned();
                if let Some(field) = field {
                    self.run_as(&caller, Query::Values { field, limit: 0 }).await?;
                }
            }
            Ok(())
        };
        about(&name, test.await)
    }

    fn plan(&self, contract: &Contract) -> Tested<Plan> {
        let plan = Plan::new(contract, &Lessons::default(), self.describer(), &|_| true);
        plan.or_else(|issue| error(issue.message))
    }

    pub(super) async fn runs(&self, contract: &Contract) -> Tested {
        for query in self.plan(contract)?.aggregations {
            self.compile(&Caller::Owner, query).await?;
        }
        Ok(())
    }

    async fn is_product(&self, whole: &MetricId, factors: &[MetricId]) -> Tested {
        let (expected, mut product) = (self.total(&asking_for(whole)).await?, 1.0);
        for factor in factors {
            product *= self.total(&asking_for(factor)).await?;
        }
        if Factors::agree(product, expected) || !(product.is_finite() && expected.is_finite()) {
            return Ok(());
        }
        error(format!(
            "Over all the data it is {expected}, but its `factors` multiply to {product}."
        ))
    }

    async fn total(&self, contract: &Contract) -> Tested<f64> {
        let plan = self.plan(contract)?;
        let mut rows = Vec::new();
        for query in plan.aggregations {
            rows.push(self.run(Query::Aggregation(query)).await?.concat());
        }
        let value = |query: usize, at: usize| rows[query].get(at)?.number();
        Ok(plan.formulas[0]
            .estimate(&mut |slot| value(slot.query, slot.aggregate).unwrap_or(f64::NAN)))
    }
}

pub(super) fn asking_for(metric: &MetricId) -> Contract {
    Contract { measures: vec![Measure::Metric(metric.clone())], ..Contract::default() }
}
