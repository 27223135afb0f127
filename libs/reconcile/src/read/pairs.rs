//! What a question about two sides wants to see, and the key that it leaves unsaid.

use askgraph_matching::Kind;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Sense};
use askgraph_semantic::resolver::Stop;
use askgraph_semantic::say;
use askgraph_semantic::time::Grain;

use super::Reader;
use super::items::Lexeme;
use super::words::Word;

const MOST_OPTIONS: usize = 12;
/// Each table may number its own rows under one of these.
const SERIALS: [&str; 4] = ["id", "no", "序号", "编号"];

/// These open a question that wants a yes or a no.
const OPENINGS: [&str; 17] = [
    "do", "does", "did", "is", "are", "was", "were", "check", "verify", "validate", "confirm",
    "audit", "检查", "校验", "验证", "核查", "排查",
];

type Key = Vec<[FieldId; 2]>;

impl Reader<'_> {
    /// The kinds of finding to list. `sides` holds where each side is named. `None` where no word
    /// asks whether they agree.
    pub(super) fn wanted(
        &mut self,
        sides: [&[usize]; 2],
        has_tolerance: bool,
    ) -> Option<Vec<Kind>> {
        let is_told = self.has(&[Word::Reconcile, Word::Compare, Word::Mismatch, Word::Differ]);
        let mut differs = self.take_all(&[Word::Mismatch, Word::Differ]) || has_tolerance;
        let mut is_general = self.take_all(&[Word::Reconcile, Word::Compare, Word::Anomaly]);
        for at in self.find(&[Word::Match]) {
            let not = self
                .before(at, &[Word::Filler])
                .filter(|it| self.word_at(Some(*it)) == Some(Word::Not));
            if not.is_none() && !self.asks_whether(at, is_told) {
                self.agreeing.push(at);
            }
            self.take(&[at, not.unwrap_or(at)]);
            (differs, is_general) = (differs || not.is_some(), is_general || not.is_none());
        }
        let mut kinds = Vec::new();
        let side_at =
            |at: Option<usize>| sides.iter().position(|it| at.is_some_and(|at| it.contains(&at)));
        for at in self.find(&[Word::MissingFrom, Word::Missing, Word::OnlyIn, Word::Not]) {
            // "Entries with a missing id" lack a value, and not a counterpart.
            let is_an_id =
                |it: usize| self.datasets(it).is_empty() && !self.identified(it).is_empty();
            let follows_a_side = side_at(self.before(at, &[Word::Filler, Word::And])).is_some();
            if follows_a_side
                && self.after(at, &[Word::Filler]).is_some_and(is_an_id)
                && self.word_at(Some(at)) != Some(Word::MissingFrom)
            {
                continue;
            }
            let is_chinese = !self.words(&[at]).is_ascii();
            let following = self.word_at(Some(at + 1));
            // As in 甲有但乙没有的.
            let ends_a_clause = at + 1 == self.items.len()
                || matches!(following, Some(Word::Of | Word::Stop | Word::And));
            let follows_a_place = is_chinese
                && (self.word_at(at.checked_sub(1)) == Some(Word::In)
                    || ends_a_clause && side_at(self.before(at, &[Word::Filler])).is_some());
            let skipped = [
                Word::Filler,
                Word::In,
                Word::Equals,
                Word::And,
                if follows_a_place { Word::Filler } else { Word::Of },
            ];
            let mut next = self.after(at, &skipped);
            // "Missing from card payments".
            while let Some(it) = next.filter(|it| self.is_a_condition(*it))
                && matches!(self.items[at].word(), Some(Word::MissingFrom | Word::OnlyIn))
            {
                next = self.after(it, &skipped);
            }
            let next = side_at(next).filter(|_| !(follows_a_place && ends_a_clause));
            let place =
                side_at(self.before(at, &[Word::In, Word::Filler])).filter(|_| follows_a_place);
            let only = match (self.items[at].word()?, next.or(place)) {
                (Word::OnlyIn, Some(side)) => vec![Kind::ONLY[side]],
                (Word::Missing, _) if !is_chinese => Kind::ONLY.to_vec(),
                (_, Some(lacking)) => vec![Kind::ONLY[1 - lacking]],
                (Word::Not, None)
                    if self
                        .word_at(self.after(at, &[Word::Filler]))
                        .is_none_or(|it| !matches!(it, Word::In | Word::Stop)) =>
                {
                    continue;
                }
                (_, None) => Kind::ONLY.to_vec(),
            };
            let is_both = self.question.to_lowercase().contains("vice versa");
            kinds.extend(if is_both { Kind::ONLY.to_vec() } else { only });
            self.take(&[at]);
        }
        let is_about_both = !kinds.is_empty() || differs || is_general;
        kinds.extend(
            self.take_all(&[Word::Duplicate]).then_some(Kind::DUPLICATE).into_iter().flatten(),
        );
        kinds.extend(self.take_all(&[Word::Null]).then_some(Kind::NULL).into_iter().flatten());
        if is_general && kinds.is_empty() || differs && !has_tolerance && !self.has(&[Word::Which])
        {
            kinds = Kind::all();
        } else if differs || is_general && !self.has(&[Word::Which]) {
            kinds.extend([&[Kind::Different][..], &Kind::ONLY, &Kind::DUPLICATE].concat());
        }
        kinds.sort();
        kinds.dedup();
        Some(kinds).filter(|_| is_about_both)
    }

    /// "Do they match?" asks for those that do not, and "those that match" for the others.
    fn asks_whether(&self, at: usize, is_told: bool) -> bool {
        let opening = self.items.iter().position(|it| it.is_noun()).unwrap_or(0);
        let is_opened = at < opening && self.is_typed(at, &["match", "tally"])
            || (0..opening).any(|it| self.is_typed(it, &OPENINGS));
        let is_relative = |it| self.is_typed(it, &["where", "whose", "that", "how many"]);
        let selects = (opening..at).any(is_relative) || self.has(&[Word::Which]);
        let describes = self.is_typed(at + 1, &["的"]);
        !describes && (self.has(&[Word::Whether]) || !selects && (is_told || is_opened))
    }

    fn is_a_condition(&self, at: usize) -> bool {
        let item = &self.items[at];
        matches!(item.lexeme, Lexeme::Value(_) | Lexeme::Period(_))
            || matches!(item.senses(), [Sense::Filter(_)])
    }

    pub(super) fn grain(&mut self) -> Option<Grain> {
        let numbered: Vec<_> = self.limits().into_iter().flat_map(|it| it.positions).collect();
        let mut left = self.left_over().into_iter().filter(|at| !numbered.contains(at));
        let (at, grain) = left.find_map(|at| match self.items[at].word()? {
            Word::Grain(grain) => Some((at, grain)),
            Word::Unit(86_400) => Some((at, Grain::Day)),
            Word::Unit(604_800) => Some((at, Grain::Week)),
            _ => None,
        })?;
        self.note(&[at], "key", self.describer.grain(grain).to_owned());
        Some(grain)
    }

    pub(super) fn note_key(&mut self, positions: &[usize], key: &[FieldId]) {
        let parts: Vec<_> = key.iter().map(ToString::to_string).collect();
        self.note(positions, "key", parts.join(", "));
    }

    /// The same field on both sides.
    pub(super) fn on_both(
        &self,
        datasets: &[DatasetId; 2],
        field: &FieldId,
    ) -> Option<[FieldId; 2]> {
        let [left, right] =
            datasets.each_ref().map(|it| self.project.counterpart(it, field).cloned());
        Some([left?, right?])
    }

    /// A row's number says where it stands in its own table, and nothing about another.
    fn may_match_by(&self, field: &FieldId) -> bool {
        let column = self.project[field].expression.sole_column();
        self.scope.may_use(field) && !column.is_some_and(|it| it.eq_ignore_ascii_case("rowid"))
    }

    /// Each id or label against each of the other side, those with two ids first.
    fn unlike_keys(&self, datasets: &[DatasetId; 2]) -> Vec<Key> {
        let project = self.project;
        let is_id = |field: &FieldId| project[field].role == FieldRole::Id;
        let is_fit = |field: &FieldId| {
            self.may_match_by(field)
                && (is_id(field) || project[field].role == FieldRole::Dimension)
        };
        let mut pairs: Vec<[FieldId; 2]> = Vec::new();
        for left in project[&datasets[0]].fields.iter().filter(|it| is_fit(it)) {
            let rights = project[&datasets[1]].fields.iter().filter(|it| is_fit(it));
            pairs.extend(rights.map(|right| [left.clone(), right.clone()]));
        }
        pairs.sort_by_key(|pair| pair.iter().filter(|it| !is_id(it)).count());
        pairs.into_iter().map(|pair| vec![pair]).collect()
    }

    /// The one that the joins or the names make evident, else that which the user picks.
    pub(super) fn unsaid_key(&mut self, datasets: &[DatasetId; 2]) -> Result<Key, Stop> {
        let (project, language) = (self.project, self.describer.language);
        let both = |key: &[FieldId]| -> Option<Key> {
            let pairs: Key =
                key.iter().map(|it| self.on_both(datasets, it)).collect::<Option<_>>()?;
            Some(pairs)
                .filter(|it| !it.is_empty() && it.iter().flatten().all(|it| self.may_match_by(it)))
        };
        let is_shared = |id: &&DatasetId| datasets.iter().all(|it| project.belongs_to(it, id));
        let parents: Vec<_> = project.datasets.keys().filter(is_shared).collect();
        let parent = project.finest_of(&parents);
        let joined = parent.and_then(|id| both(&project[id].key));
        let fields = || {
            datasets.iter().flat_map(|it| &project[it].fields).filter(|it| self.scope.may_use(it))
        };
        let is_id =
            |id: &&FieldId| project[*id].role == FieldRole::Id || project[*id].same_as.is_some();
        let mut own = datasets.iter().filter_map(|it| both(&project[it].key));
        let mut keys: Vec<Key> = Vec::new();
        let mut add = |more: &mut dyn Iterator<Item = Key>| {
            more.for_each(|key| keys.extend(Some(key).filter(|it| !keys.contains(it))));
            keys.len()
        };
        let identifying = add(&mut own);
        add(&mut joined.clone().into_iter());
        let likely =
            add(&mut fields().filter(is_id).filter_map(|it| both(std::slice::from_ref(it))));
        let labels = fields().filter(|it| project[*it].role == FieldRole::Dimension);
        add(&mut labels.filter_map(|it| both(std::slice::from_ref(it))));
        add(&mut self.unlike_keys(datasets).into_iter());
        let is_serial = |key: &Key| matches!(&key[..], [[it, _]] if SERIALS.contains(&&*project[it].naming.id.to_lowercase()));
        let is_evident = likely == 1 || identifying == 1 && !is_serial(&keys[0]);
        if let Some(key) = joined.filter(|_| parent.is_some_and(|it| datasets.contains(it))) {
            keys = vec![key];
        }
        keys.truncate(if is_evident { 1 } else { MOST_OPTIONS });
        let [left, right] = datasets.each_ref().map(|it| self.describer.dataset(it));
        let label = |key: &Key| {
            key.iter()
                .map(|[left, right]| format!("{left} = {right}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let message = say!(
            language,
            "By what do I match {left} with {right}?",
            "{left}和{right}按什么字段匹配？"
        );
        let chosen =
            self.choose("key", message, keys.into_iter().map(|key| (label(&key), key)).collect())?;
        let key = chosen.ok_or_else(|| {
            let message = say!(
                language,
                "I see no key that {left} and {right} share. Name it, as in “by A = B”.",
                "看不出{left}和{right}有共同的键。请说明，例如“按甲=乙”。"
            );
            Issue::new(Gate::Joins, "", message)
        })?;
        self.note(&[], "key", label(&key));
        Ok(key)
    }
}
