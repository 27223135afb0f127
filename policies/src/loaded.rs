//! A "why" needs both of its periods to be in the data, or it would explain a gap.

use askgraph_semantic::comparison::days_in;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::FieldId;
use askgraph_semantic::say;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;
use jiff::SignedDuration;
use jiff::civil::DateTime;

/// `ends` are the field's first and last values. A tenth of a period may just be quiet.
pub fn both_periods(
    contract: &Contract,
    field: &FieldId,
    storage: &TimeStorage,
    ends: [&Value; 2],
    describer: Describer,
) -> Option<Issue> {
    let (language, [earlier, own]) = (describer.language, describer.compared(contract));
    let (begins, stops) =
        match (contract.why.as_ref()?.moments, ends.map(|it| storage.moment_of(it))) {
            (None, _) => {
                let (first, window) = (storage.day_of(ends[0])?, contract.earlier_period()?);
                let missing = (first - window.start?).get_days();
                ((missing * 10 > days_in(&window)?).then(|| first.to_string()), None)
            }
            (Some([earlier, own]), [Some(first), Some(last)]) => {
                let shown = |it: DateTime| it.strftime("%Y-%m-%d %H:%M").to_string();
                // A row that is stamped on the hour may stand for all of it.
                let step = SignedDuration::from_mins(if last.minute() == 0 && last.second() == 0 {
                    60
                } else {
                    1
                });
                let is_late = first.duration_since(earlier.start)
                    > (earlier.length() / 10).max(SignedDuration::from_secs(59));
                let is_short =
                    last < own.start || own.end.duration_since(last) - step > own.length() / 10;
                (is_late.then(|| shown(first)), is_short.then(|| shown(last)))
            }
            (Some(_), _) => {
                let name = describer.field(field);
                let message = say!(
                    language,
                    "{name} holds no times of day that I can read. Ask about whole days.",
                    "{name}里没有可以读取的时刻。请按整天提问。"
                );
                return Some(Issue::new(Gate::Time, name, message));
            }
        };
    let message = match (begins, stops) {
        (_, Some(last)) => say!(
            language,
            "The data ends at {last}, so what is missing {own} would look like a drop. Ask about a window that ends by then.",
            "数据只到{last}，{own}缺失的部分会被误当成下降。请问在这之前结束的时段。"
        ),
        (Some(first), None) => say!(
            language,
            "The data begins only at {first}, so what is missing {earlier} would look like a rise. Compare with a later period.",
            "数据从{first}才开始，{earlier}缺失的部分会被误当成上升。请对比更晚的时段。"
        ),
        (None, None) => return None,
    };
    Some(Issue::new(Gate::Result, "", message))
}
