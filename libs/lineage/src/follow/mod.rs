//! Follows the values through a script's statements, and leaves a step for each write.

mod conditions;
mod expression;
mod from;
mod query;
mod relation;
mod scope;
mod tables;
mod writes;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use sqlparser::ast::{Ident, Query, SetExpr, Statement};

use crate::read::{Create, Lines, Parsed, Said, word};
use crate::step::{Column, Condition, Name, Source, Step, Stored, UNLISTED};
use crate::{Cause, Dialect, Lineage, Problem, Script};
use relation::{Origin, Relation, Value};
use tables::Temporary;

const MOST_COLUMNS: usize = 10_000;
/// For one statement, in sources handled.
const MOST_WORK: usize = 5_000_000;

/// One reading of a stored table.
struct Scan {
    table: Name,
    filters: Vec<String>,
}

/// What a statement, and those that filled its temporary tables, did besides passing values.
#[derive(Clone, Default)]
struct Work {
    blocks: BTreeSet<usize>,
    scans: BTreeSet<usize>,
    reads: BTreeSet<Stored>,
}

impl Work {
    fn join(&mut self, other: &Self) {
        self.blocks.extend(&other.blocks);
        self.scans.extend(&other.scans);
        self.reads.extend(other.reads.iter().cloned());
    }
}

struct Follower<'a> {
    script: &'a Script,
    dialect: Dialect,
    lineage: &'a mut Lineage,
    /// The schemas of `USE` or `search_path`.
    path: Vec<String>,
    temporaries: HashMap<String, Temporary>,
    /// The conditions of each SELECT.
    blocks: Vec<Vec<Condition>>,
    scans: Vec<Scan>,

    // Of the statement at hand.
    lines: Lines,
    ctes: Vec<(Name, Rc<Relation>)>,
    reads: BTreeSet<Stored>,
    inherited: Work,
    written: Vec<(Name, Relation)>,
    /// The temporary tables written.
    filled: Vec<String>,
    problems: Vec<(usize, Cause)>,
    in_existence: bool,
    spent: usize,
    excess: Option<Cause>,
}

pub fn script(script: &Script, parsed: Parsed, lineage: &mut Lineage) {
    let mut follower = Follower {
        script,
        dialect: parsed.dialect,
        lineage,
        path: Vec::new(),
        temporaries: HashMap::new(),
        blocks: Vec::new(),
        scans: Vec::new(),
        lines: Lines::default(),
        ctes: Vec::new(),
        reads: BTreeSet::new(),
        inherited: Work::default(),
        written: Vec::new(),
        filled: Vec::new(),
        problems: Vec::new(),
        in_existence: false,
        spent: 0,
        excess: None,
    };
    for (lines, said) in parsed.statements {
        let (blocks, scans) = (follower.blocks.len(), follower.scans.len());
        (follower.lines, follower.spent) = (lines, 0);
        match said {
            Ok(said) => follower.statement(said),
            Err(cause) => follower.report(None, cause),
        }
        follower.conclude(blocks, scans);
    }
}

impl Follower<'_> {
    fn statement(&mut self, said: Said) {
        match said {
            Said::Create(create) => self.create(&create),
            Said::Alter(table, changes) => self.alter(&table, &changes),
            Said::Rename(pairs) => pairs.iter().for_each(|(old, new)| self.rename(old, new)),
            Said::Drop(tables) => tables.iter().for_each(|it| _ = self.temporaries.remove(it)),
            Said::Use(path) => self.path = path,
            Said::Other(statement) => match &*statement {
                Statement::Query(query) => self.bare_query(query),
                statement => _ = self.write(statement),
            },
        }
    }

    fn bare_query(&mut self, query: &Query) {
        let relation = self.query(query, None);
        let mut first = &*query.body;
        while let SetExpr::SetOperation { left, .. } = first {
            first = left;
        }
        if let SetExpr::Select(select) = first
            && let Some(into) = &select.into
            && let Some(parts) = into.targets.first().and_then(expression::bare)
        {
            let name = parts.iter().map(word).collect::<Vec<_>>().join(".");
            let temporary = into.temporary || name.starts_with('@');
            self.make(&Create { name, temporary, ..Create::default() }, relation);
        } else if self.written.is_empty() && self.filled.is_empty() {
            let target = self.script.result.as_ref().unwrap_or(&self.script.name);
            self.is_listed(&relation);
            self.written.push((target.as_str().into(), relation));
        }
    }

    fn block(&mut self) -> usize {
        self.spend(10);
        self.blocks.push(Vec::new());
        self.blocks.len() - 1
    }

    fn spend(&mut self, work: usize) {
        self.spent += work;
        if self.spent > MOST_WORK {
            self.excess = Some(Cause::too_large(MOST_WORK, "paths between its columns"));
        }
    }

    fn report(&mut self, at: Option<&Ident>, cause: Cause) {
        let line = at.map(|it| it.span.start.line as usize).filter(|line| *line > 0);
        self.problems.push((line.map_or(self.lines.own, |line| self.lines.offset + line), cause));
    }

    /// Turns what the statement wrote into steps. Its blocks and scans start at these places.
    fn conclude(&mut self, blocks: usize, scans: usize) {
        let mut work = std::mem::take(&mut self.inherited);
        work.blocks.extend(blocks..self.blocks.len());
        work.scans.extend(scans..self.scans.len());
        work.reads.append(&mut self.reads);
        let (mut written, mut problems) =
            (std::mem::take(&mut self.written), std::mem::take(&mut self.problems));
        if let Some(cause) = self.excess.take() {
            (written, problems) = (Vec::new(), vec![(self.lines.own, cause)]);
        }
        let mut first_lines = IndexMap::new();
        problems.into_iter().for_each(|(line, cause)| _ = first_lines.entry(cause).or_insert(line));
        for (cause, line) in first_lines {
            self.lineage.problems.push(Problem {
                target: written.first().map(|(target, _)| target.clone()),
                reads: work
                    .reads
                    .iter()
                    .filter(|it| it.column.is_none())
                    .map(|it| it.table.clone())
                    .collect(),
                ..Problem::new(&self.script.name, line, cause)
            });
        }
        for name in std::mem::take(&mut self.filled) {
            self.temporaries.entry(name).or_default().work.join(&work);
        }
        for (target, relation) in written {
            // Clearing rows before a load says nothing of where the table comes from.
            if relation.values().next().is_some() || work.reads.iter().any(|it| it.table != target)
            {
                let step = self.step(target, relation, &work);
                self.lineage.steps.push(step);
            }
        }
    }

    fn step(&self, target: Name, relation: Relation, work: &Work) -> Step {
        let (mut conditions, mut places) = (Vec::new(), HashMap::new());
        for block in &work.blocks {
            places.insert(*block, conditions.len()..conditions.len() + self.blocks[*block].len());
            conditions.extend_from_slice(&self.blocks[*block]);
        }
        let source = |Origin { stored, kind, through, formula }| {
            let applied = std::iter::successors(formula.as_deref(), |it| it.inner.as_deref());
            let applied: IndexSet<_> = applied.map(|it| it.sql.clone()).collect();
            let conditions =
                through.iter().flat_map(|it| places.get(&it).cloned().unwrap_or_default());
            Source {
                from: stored,
                kind,
                expressions: applied.into_iter().rev().collect(),
                conditions: conditions.collect(),
            }
        };
        // Names carry over from an unlisted table only where no other could have supplied them.
        let is_sole = relation.unlisted.len() == 1;
        let unlisted = relation.unlisted.into_iter().map(|it| {
            let has_gaps = it.value.has_gaps || !is_sole || !it.except.is_empty();
            (UNLISTED.into(), Value { has_gaps, ..it.value })
        });
        let columns: Vec<_> = (relation.columns.into_iter().chain(unlisted))
            .map(|(name, value)| Column {
                name,
                complete: !value.has_gaps,
                sources: value.origins.into_iter().map(source).collect(),
            })
            .collect();
        let mut reads = work.reads.clone();
        reads.extend(columns.iter().flat_map(|it| &it.sources).map(|it| it.from.clone()));
        Step {
            file: self.script.name.as_str().into(),
            line: self.lines.own,
            target,
            columns,
            conditions,
            reads: reads.into_iter().collect(),
            scans: work
                .scans
                .iter()
                .map(|at| &self.scans[*at])
                .map(|it| (it.table.clone(), it.filters.clone()))
                .collect(),
        }
    }
}
