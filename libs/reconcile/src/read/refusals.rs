//! Why a question cannot be read, and what to ask instead.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::say;

use super::Reader;

impl Reader<'_> {
    pub(super) fn unknown(&self, positions: &[usize]) -> Issue {
        let words = self.words(positions);
        let message = say!(
            self.describer.language,
            "I do not know “{words}”. No rule, metric, field or value in the data is called that. {}",
            "我不认识“{words}”：没有叫这个名字的规则、指标、字段或取值。{}",
            self.advice()
        );
        Issue::new(Gate::KnownWords, words, message)
    }

    pub(super) fn misplaced(&self, positions: &[usize]) -> Issue {
        let words = self.words(positions);
        let message = say!(
            self.describer.language,
            "I cannot tell how “{words}” fits into this reconciliation, and will not answer without it. {}",
            "我不确定“{words}”在这次对账中的作用，不能忽略它作答。{}",
            self.advice()
        );
        Issue::new(Gate::Grammar, words, message)
    }

    pub(super) fn shapeless(&self) -> Issue {
        let message = say!(
            self.describer.language,
            "I cannot tell what to hold against what. {}",
            "我不确定要核对什么。{}",
            self.advice()
        );
        Issue::new(Gate::Grammar, self.question, message)
    }

    fn advice(&self) -> String {
        let language = self.describer.language;
        let rules: Vec<_> = self
            .known_rules()
            .take(8)
            .map(|(_, it)| format!("“{}”", crate::labels::title(it, language)))
            .collect();
        let rules = match language.any_of(&rules) {
            none if none.is_empty() => none,
            rules => say!(language, ", or ask for {rules}", "，或者问{rules}"),
        };
        say!(
            language,
            "Name two datasets or two measures, as in “reconcile A with B by KEY, within 1%”{rules}.",
            "请说出两个数据集或两个指标，例如“按某字段核对甲和乙，容差1%”{rules}。"
        )
    }
}
