//! Checks on what the source returned, before anything is said about it.

use askgraph_semantic::comparison::days_in;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::query::Aggregation;
use askgraph_semantic::say;
use askgraph_semantic::table::{Row, Value};
use jiff::civil::Date;

/// Nothing is computed from a cut-off input, unless the source cut it in the final order.
pub fn complete(query: &Aggregation, rows: &[Row], describer: Describer) -> Option<Issue> {
    (query.order.is_empty() && rows.len() >= query.limit).then(|| {
        let most = describer.project.limits.groups;
        let message = say!(
            describer.language,
            "This needs more than {most} groups, and an answer from only some of them could be wrong. Narrow the question, or raise `limits.groups` in the project file.",
            "这个问题涉及的分组超过{most}个，只用其中一部分可能算错。请缩小范围，或在项目文件里调高`limits.groups`。"
        );
        Issue::new(Gate::Complete, "", message)
    })
}

/// The source sees noise in sums of fractions, so it cannot choose among groups that tie.
pub fn clean_cut(inside_tie: bool, describer: Describer) -> Option<Issue> {
    inside_tie.then(|| {
        let message = say!(
            describer.language,
            "So many groups tie at the cut that the source may have left out the wrong ones.",
            "末位并列的分组太多，数据源可能取舍有误。"
        );
        Issue::new(Gate::Complete, "", message)
    })
}

/// Days that have not been loaded would look like a drop. A few at the end may just be quiet.
pub fn loaded(contract: &Contract, last_day: Date, describer: Describer) -> Option<Issue> {
    let period = contract.period.filter(|_| contract.baseline.is_some())?;
    let missing = (period.end? - last_day).get_days() - 1;
    (missing * 10 > days_in(&period)?).then(|| {
        let words = describer.period(&period);
        let message = say!(
            describer.language,
            "The data ends on {last_day}, so a comparison {words} would show missing days as a drop. Compare a period that ends by then.",
            "数据只到{last_day}，对比{words}会把缺失的日期误当成下降。请对比在这之前结束的时段。"
        );
        Issue::new(Gate::Result, words, message)
    })
}

/// A date in another form than the query assumed would fall into the wrong period, or none.
pub fn readable_dates(field: &FieldId, misfit: &Value, describer: Describer) -> Option<Issue> {
    (!misfit.is_null()).then(|| {
        let misfit: String = misfit.to_string().chars().take(60).collect();
        let message = say!(
            describer.language,
            "`{field}` holds “{misfit}”, which I cannot read as a date along with its other values. Its values must all be like 2024-03-05, all like 20240305, all timestamps with an offset, or all Unix times. Give the field an `expr` that makes them so.",
            "`{field}`里有“{misfit}”，无法和其他取值一起按日期读取。它的取值必须统一为2024-03-05、20240305、带时区的时间戳或Unix时间中的一种。请用`expr`把它转换一致。"
        );
        Issue::new(Gate::Result, describer.field(field), message)
    })
}

/// Names no field and no value, since either may be hidden from the caller.
pub fn no_repeats(unique: &Unique, repeats: &[Row], describer: Describer) -> Option<Issue> {
    (!repeats.is_empty()).then(|| {
        let dataset = unique.dataset(describer.project);
        let message = say!(
            describer.language,
            "Some rows of `{dataset}` share a key that the project file takes to be unique, so this would be miscounted. `askgraph check` shows which.",
            "`{dataset}`里有多条记录的键相同，而项目文件认为它是唯一的，这样会算错。运行`askgraph check`可以查看是哪些记录。"
        );
        Issue::new(Gate::Unique, describer.dataset(dataset), message)
    })
}

/// The source would read “1,200” as 1.
pub fn readable_numbers(
    field: &FieldId,
    stored: NumberStorage,
    describer: Describer,
) -> Option<Issue> {
    (stored == NumberStorage::Unreadable).then(|| {
        let message = say!(
            describer.language,
            "`{field}` holds text that is no plain number, as “1,200” and “$5” are not, and would be miscounted. `askgraph check` shows it. Give the field an `expr` that makes it a number.",
            "`{field}`里有不是纯数字的文本（例如“1,200”或“$5”），会被算错。运行`askgraph check`可以查看。请用`expr`把它转换成数字。"
        );
        Issue::new(Gate::Result, describer.field(field), message)
    })
}

pub fn no_overflow(overflowed: bool, describer: Describer) -> Option<Issue> {
    overflowed.then(|| {
        let message = say!(
            describer.language,
            "A figure overflows: it has more than the 28 digits that can be kept exactly. Narrow the question, or scale the field down in its `expr`.",
            "结果溢出：位数超过了能精确保存的28位。请缩小范围，或在`expr`里缩小这个字段的数量级。"
        );
        Issue::new(Gate::Result, "", message)
    })
}
