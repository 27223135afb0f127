//! A source's error in fixed words. Its own may hold stored names, paths and values.

use super::Admitted;

/// What the message must hold one of, and what to say in English and in Chinese.
const CAUSES: &[(&[&str], &str, &str)] = &[
    (
        &["did not answer within"],
        "The statement did not finish within the time limit. Filter or aggregate earlier, give each join a condition, and give a recursive CTE an end.",
        "语句没有在时限内完成。请先筛选或聚合，给每个连接加上条件，并让递归CTE能够结束。",
    ),
    (
        &["ambiguous in the column"],
        "A file's day and month, or its decimal mark, are ambiguous. `askgraph check` says where, and how to settle it.",
        "文件里的日和月，或小数点，有两种读法。可以运行`askgraph check`查看位置和解决办法。",
    ),
    (
        &["cannot be read", "saved without their results"],
        "A file, or a column of one, cannot be read. `askgraph check` says why.",
        "有个文件或其中的一列无法读取。可以运行`askgraph check`查看原因。",
    ),
    (
        &["is locked"],
        "The source is locked by another program. Try again later.",
        "数据源被另一个程序锁定，请稍后再试。",
    ),
    (
        &["cannot be opened", "the project has no source"],
        "The source cannot be reached. `askgraph check` says why.",
        "无法访问数据源。可以运行`askgraph check`查看原因。",
    ),
    (
        &["overflow", "out of range", "is infinite"],
        "A number is too large. Cast it to REAL, or scale it down.",
        "数字太大。请转换为REAL，或先缩小。",
    ),
    (
        &["too big", "too large", "too complex", "too many"],
        "The statement or its result is too large. Simplify it, or select less.",
        "语句或它的结果太大。请简化，或减少选取的内容。",
    ),
    (
        &["recursive", "circular reference"],
        "A recursive CTE must read itself once, in the FROM clause of its last part, with no aggregate or window function there.",
        "递归CTE只能在最后一部分的FROM里引用自身一次，且其中不能有聚合或窗口函数。",
    ),
    (
        &["distinct"],
        "DISTINCT takes one argument here, and cannot be used with OVER. Select the distinct rows in a subquery first.",
        "这里的DISTINCT只能有一个参数，也不能和OVER一起用。请先在子查询里去重。",
    ),
    (
        &["aggregate", "group by", "group function"],
        "An aggregate is out of place, or a column is neither in GROUP BY nor aggregated.",
        "聚合函数的位置不对，或者有列既不在GROUP BY里也没有聚合。",
    ),
    (
        &["window", "frame", "preceding"],
        "A window function or its frame is not valid here.",
        "窗口函数或它的窗口范围在这里无效。",
    ),
    (
        &["row value", "more than one row", "more than 1 row"],
        "A subquery or a bracketed list gives more values than its place takes.",
        "子查询或括号里的列表给出的值多于所在位置需要的个数。",
    ),
    (
        &["mismatch", "invalid input", "operator does not exist", "cannot cast", "coerce"],
        "A value has the wrong type for its use. Add a CAST, or compare like with like.",
        "有个值的类型不符合用法。请加上CAST，或比较同类型的值。",
    ),
    (
        &["no such table", "no such column"],
        "A column cannot be reached from where it is used, or the project file no longer matches its database. `askgraph check` tests the latter.",
        "有个列在使用它的位置不可见，或者项目文件已与数据库不一致。后者可以用`askgraph check`检查。",
    ),
];

impl Admitted {
    /// Text that is safe to show a model or a user: it repeats nothing of `source_message`.
    pub fn explain(&self, source_message: &str) -> String {
        let message = source_message.to_lowercase();
        let cause = CAUSES.iter().find(|(marks, ..)| marks.iter().any(|it| message.contains(it)));
        let (english, chinese) = cause.map_or(
            (
                "The source rejected the statement. Check the types and arguments of its functions, or write it more simply.",
                "数据源拒绝了这条语句。请检查函数的参数和类型，或改写得更简单。",
            ),
            |(_, english, chinese)| (english, chinese),
        );
        self.language.pick(english, chinese).to_owned()
    }
}
