//! Rankings, comparisons and shares in words.

use super::Describer;
use crate::contract::Extra;
use crate::proposal::{Baseline, Ranking, Share};
use crate::say;

impl Describer<'_> {
    pub fn ranking(self, ranking: &Ranking) -> String {
        let language = self.language;
        let measure = self.measure(&ranking.measure);
        let measure = match ranking.by {
            Some(Extra::Growth) => say!(language, "{measure} growth", "{measure}增长率"),
            Some(_) => say!(language, "{measure} change", "{measure}变化"),
            None => measure,
        };
        let order = match (ranking.limit, ranking.descending) {
            (Some(n), true) => say!(language, "top {n} by {measure}", "{measure}最高的{n}个"),
            (Some(n), false) => say!(language, "bottom {n} by {measure}", "{measure}最低的{n}个"),
            (None, true) => say!(language, "highest {measure} first", "按{measure}从高到低"),
            (None, false) => say!(language, "lowest {measure} first", "按{measure}从低到高"),
        };
        let within: Vec<_> = ranking.within.iter().map(|group| self.group(group)).collect();
        match language.all_of(&within) {
            within if within.is_empty() => order,
            within => say!(language, "{order} in each {within}", "每个{within}中{order}"),
        }
    }

    pub fn baseline(self, baseline: &Baseline) -> String {
        match *baseline {
            Baseline::Period(window) => self.period(&window),
            Baseline::Back(grain, 1) => {
                say!(self.language, "a {} earlier", "前一{}", self.grain(grain))
            }
            Baseline::Back(grain, units) => {
                say!(self.language, "{units} {}s earlier", "{units}{}之前", self.grain(grain))
            }
        }
    }

    pub fn share(self, share: &Share) -> String {
        let language = self.language;
        let within: Vec<_> = share.within.iter().map(|group| self.group(group)).collect();
        let part: Vec<_> = share.part.iter().map(|filter| self.filter(filter)).collect();
        let total = match language.all_of(&within) {
            none if none.is_empty() => say!(language, "of the total", "占总数"),
            within => say!(language, "of the total in each {within}", "占每个{within}的总数"),
        };
        match language.all_of(&part) {
            none if none.is_empty() => total,
            part => say!(language, "the part where {part}, {total}", "{part}的部分{total}"),
        }
    }
}
