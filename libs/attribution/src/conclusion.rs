//! The answer in a few sentences: what changed, why, what was searched, and what to bear in mind.

use askgraph_analysis::DataEnd;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_semantic::text::capitalized;
use askgraph_semantic::why::Direction;

use crate::account::{Account, Line, minus, number};
use crate::drill::Found;
use crate::sheets::Sheets;
use crate::words::{Writer, growth, percent};
use crate::{Inquiry, SplitKind, Verdict};

pub fn write(account: &Account, found: &Found, sheets: &Sheets) -> String {
    let (inquiry, whole) = (sheets.inquiry, &account.whole);
    let writer = Writer::new(account, inquiry);
    let mut sentences = vec![writer.change_of(account, inquiry)];
    sentences.extend(writer.against_the_claim(account, inquiry));
    if matches!(account.verdict, Verdict::Explained | Verdict::NoSliceStandsOut) {
        sentences.extend(whole.causes().enumerate().map(|(at, it)| writer.cause(it, at == 0)));
        sentences.extend(writer.remainder(whole));
        sentences.extend(writer.none_stands_out(account, found));
        sentences.extend(writer.strongest_factor(whole));
        sentences.extend(writer.searched(found));
        sentences.extend(writer.on_the_metric(found, sheets));
    }
    sentences.extend(writer.on_the_periods(sheets));
    sentences.join(writer.language.pick(" ", ""))
}

impl Writer<'_> {
    fn change_of(&self, account: &Account, inquiry: &Inquiry) -> String {
        let (language, whole) = (self.language, &account.whole);
        let filters: Vec<_> =
            inquiry.contract.filters.iter().map(|it| self.describer.filter(it)).collect();
        let metric = match language.all_of(&filters) {
            none if none.is_empty() => capitalized(&self.metric),
            all => say!(language, "Where {all}, {}", "{all}时，{}", self.metric),
        };
        let [earlier, own] = self.describer.compared(inquiry.contract);
        let [before, after] = whole.values.each_ref().map(|it| self.format.show(it));
        if account.verdict == Verdict::NoChange {
            return say!(
                language,
                "{metric} did not change: it was {after} {own}, as it was {earlier}.",
                "{metric}没有变化：{own}和{earlier}都是{after}。"
            );
        }
        let (rose, size) = match number(&whole.contribution) > 0.0 {
            true => (true, whole.contribution.clone()),
            false => (false, minus(&Value::Integer(0), &whole.contribution)),
        };
        let verb =
            if rose { language.pick("rose", "上升") } else { language.pick("fell", "下降") };
        let rate = growth(whole).map(|it| format!("{:.1}%", it.abs() * 100.0));
        let rate = rate.map(|it| say!(language, " ({it})", "（{it}）")).unwrap_or_default();
        let denial = match (account.verdict, inquiry.why.premise) {
            (Verdict::FalsePremise, Some(Direction::Up)) => {
                language.pick(" did not rise. It", "并没有上升，而是")
            }
            (Verdict::FalsePremise, _) => language.pick(" did not fall. It", "并没有下降，而是"),
            _ => "",
        };
        let size = self.change(&size);
        say!(
            language,
            "{metric}{denial} {verb} by {size}{rate}: it was {before} {earlier}, and {after} {own}.",
            "{metric}{denial}{verb}了{size}{rate}：{earlier}为{before}，{own}为{after}。"
        )
    }

    fn against_the_claim(&self, account: &Account, inquiry: &Inquiry) -> Option<String> {
        let claimed = inquiry.why.claimed.filter(|_| account.verdict != Verdict::FalsePremise)?;
        let is_near = |it: f64| (it.abs() - claimed).abs() <= claimed / 10.0;
        let holds =
            is_near(growth(&account.whole)?) || is_near(number(&account.whole.contribution));
        let claimed = Value::real(claimed * 100.0).settled();
        (!holds).then(|| {
            say!(
                self.language,
                "That is not the {claimed}% in the question.",
                "这与问题里说的{claimed}%不符。"
            )
        })
    }

    fn cause(&self, cause: &Line, is_first: bool) -> String {
        let language = self.language;
        let lead = match is_first {
            true => language.pick("The main cause is", "主要原因是"),
            false => language.pick("Another is", "另一个原因是"),
        };
        let (label, figures) = (self.label(cause, 0), self.figures(cause));
        let mut text = say!(language, "{lead} {label}: {figures}.", "{lead}{label}：{figures}。");
        if let Some([rate, mix]) = cause.split(SplitKind::RateAndMix)
            && self.share(mix) > self.share(rate)
        {
            text += &say!(
                language,
                " That is more mix than rate: its weight went {}.",
                "其中结构的影响大于比率：它的占比{}。",
                self.movement(mix)
            );
        }
        if let Some(part) = cause.causes().next().filter(|_| is_first) {
            let (label, movement) = (self.label(part, cause.slice().len()), self.movement(part));
            text += &say!(
                language,
                " Within it, {label} stands out: {movement}.",
                "其中{label}最突出：{movement}。"
            );
        }
        text
    }

    fn remainder(&self, whole: &Line) -> Option<String> {
        let rest = self.signed(&whole.split(SplitKind::Causes)?.last()?.contribution);
        Some(say!(self.language, "Everything else comes to {rest}.", "其余部分合计{rest}。"))
    }

    fn none_stands_out(&self, account: &Account, found: &Found) -> Option<String> {
        let (english, chinese) = match account.verdict {
            Verdict::Explained => return None,
            _ if account.has_no_rows => (
                "Nothing at all is recorded for that period, so check that its data was loaded.",
                "这个时段完全没有数据，请确认数据是否已经加载。",
            ),
            _ if found.examined.is_empty() => {
                ("There is no dimension to split it by.", "没有可供拆分的维度。")
            }
            _ => (
                "No slice stands out: the change is spread across the data, or is within its noise.",
                "没有哪个部分特别突出：变化是普遍的，或者在正常波动范围内。",
            ),
        };
        Some(self.language.pick(english, chinese).to_owned())
    }

    fn strongest_factor(&self, whole: &Line) -> Option<String> {
        let factors = whole.split(SplitKind::Factors)?.iter();
        let factor =
            factors.max_by(|left, right| self.share(left).total_cmp(&self.share(right)))?;
        let (label, movement) = (self.label(factor, 0), self.movement(factor));
        let share = percent(self.share(factor));
        Some(say!(
            self.language,
            "Of its factors, {label} did most: {movement}, {share} of the change.",
            "各因子中{label}的影响最大：{movement}，占变化的{share}。"
        ))
    }

    fn searched(&self, found: &Found) -> Vec<String> {
        let language = self.language;
        let list = |fields: &[FieldId]| {
            let names: Vec<_> = fields.iter().map(|it| self.describer.field(it)).collect();
            (!names.is_empty()).then(|| language.all_of(&names))
        };
        let examined = list(&found.examined)
            .map(|it| say!(language, "I looked at {it}.", "分析的维度：{it}。"));
        let skipped = list(&found.skipped).map(|it| {
            say!(
                language,
                "I left out {it}, for too many values or dimensions, or a key that repeats.",
                "未分析{it}：取值或维度太多，或者关联的键有重复。"
            )
        });
        examined.into_iter().chain(skipped).collect()
    }

    fn on_the_metric(&self, found: &Found, sheets: &Sheets) -> Vec<String> {
        let (project, measure) = (self.describer.project, &sheets.inquiry.contract.measures[0]);
        let cautions = [
            (
                sheets.shape.counts_distinct || !sheets.are_parents(found.examined.iter()),
                "The same thing can count in several slices, and the remainder makes up for that.",
                "同一个对象可能计入多个部分，重复的部分由“其余”抵消。",
            ),
            (
                !sheets.shape.adds_up && !sheets.shape.counts_distinct,
                "This metric does not add up over slices, and the remainder makes up for that.",
                "这个指标的各部分不能直接相加，差额计入“其余”。",
            ),
            (
                matches!(measure, Measure::Metric(id) if project.holds_balance(id)),
                "A balance is taken on the last day with data in each period.",
                "余额取每个时段里最后一个有数据的日期。",
            ),
        ];
        let apply = cautions.into_iter().filter(|(applies, ..)| *applies);
        apply.map(|(_, english, chinese)| self.language.pick(english, chinese).to_owned()).collect()
    }

    fn on_the_periods(&self, sheets: &Sheets) -> Vec<String> {
        let (Inquiry { contract, why, today, data_ends, .. }, language) =
            (sheets.inquiry, self.language);
        let mut cautions = Vec::new();
        let last_day = contract.period.and_then(|it| it.end?.yesterday().ok());
        if why.moments.is_none() && last_day == Some(*today) {
            cautions.push(say!(language, "Today is not over yet.", "今天还没有结束。"));
        }
        if let Some(DataEnd { day, .. }) = data_ends.iter().find(|it| Some(it.day) < last_day) {
            cautions.push(say!(
                language,
                "The data ends on {day}, before the period does.",
                "数据只到{day}，早于时段的结束。"
            ));
        }
        if let Some([earlier, own]) = lengths(sheets.inquiry).filter(|it| it[0] != it[1])
            && !sheets.shape.is_ratio()
        {
            let unit = match why.moments {
                Some(_) => language.pick("minutes", "分钟"),
                None => language.pick("days", "天"),
            };
            cautions.push(say!(
                language,
                "The periods differ in length: {earlier} and then {own} {unit}.",
                "两个时段长度不同：先后为{earlier}{unit}和{own}{unit}。"
            ));
        }
        cautions
    }
}

fn lengths(Inquiry { contract, why, .. }: &Inquiry) -> Option<[i64; 2]> {
    let days = |window| askgraph_semantic::comparison::days_in(&window).map(i64::from);
    match why.moments {
        Some(moments) => Some(moments.map(|it| it.length().as_mins())),
        None => Some([days(contract.earlier_period()?)?, days(contract.period?)?]),
    }
}
