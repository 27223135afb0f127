//! A trace as a sentence, rows and warnings.

use std::collections::HashSet;
use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_lineage::{Direction, Kind, Layer, Node, Trace};
use askgraph_semantic::language::Language;
use askgraph_semantic::say;
use askgraph_semantic::table::Value;

const MOST_NAMED: usize = 6;
const MOST_WARNINGS: usize = 10;

fn kind(node: &Node, language: Language) -> &'static str {
    match (node.layer, &node.column) {
        (Layer::Table, None) => language.pick("table", "表"),
        (Layer::Table, Some(_)) => language.pick("column", "列"),
        (Layer::Dataset, None) => language.pick("dataset", "数据集"),
        (Layer::Dataset, Some(_)) => language.pick("field", "字段"),
        (Layer::Metric, _) => language.pick("metric", "指标"),
        (Layer::Filter, _) => language.pick("filter", "筛选条件"),
        (Layer::Join, _) => language.pick("join", "关联"),
        (Layer::Role, _) => language.pick("role", "角色"),
    }
}

/// "the metrics a and b; the table c".
fn listed<'a>(nodes: impl IntoIterator<Item = &'a Node>, language: Language) -> String {
    let mut seen = HashSet::new();
    let mut nodes: Vec<_> = nodes.into_iter().filter(|it| seen.insert(*it)).collect();
    nodes.sort_by_key(|it| (it.layer != Layer::Metric, it.layer, it.column.is_none()));
    let groups =
        nodes.chunk_by(|one, next| kind(one, language) == kind(next, language)).map(|group| {
            let mut names: Vec<_> =
                group.iter().take(MOST_NAMED).map(ToString::to_string).collect();
            let more = group.len() - names.len();
            names.extend((more > 0).then(|| say!(language, "{more} more", "另外{more}个")));
            let (kind, ending) = (kind(group[0], language), if group.len() > 1 { "s" } else { "" });
            let names = language.pick(language.all_of(&names), names.join("、"));
            language.pick(format!("the {kind}{ending} {names}"), format!("{kind} {names}"))
        });
    groups.collect::<Vec<_>>().join(language.pick("; ", "；"))
}

/// `is_whole` is false for a caller who is shown only definitions.
pub fn sentence(trace: &Trace, is_whole: bool, language: Language) -> String {
    let start = listed(&trace.start, language);
    let mut sentences = Vec::new();
    if trace.direction != Direction::Downstream {
        let reached = reached(trace, Direction::Upstream);
        let fed: HashSet<_> = trace.edges.iter().map(|it| &it.to).collect();
        let (origins, between): (Vec<_>, Vec<_>) =
            reached.into_iter().partition(|it| !fed.contains(it));
        let tables: Vec<_> = between
            .iter()
            .filter(|it| it.layer == Layer::Table)
            .map(|it| Node::table(&it.owner))
            .collect();
        let through = between
            .iter()
            .copied()
            .filter(|it| it.layer == Layer::Metric || origins.is_empty())
            .chain(&tables);
        sentences.push(match (listed(origins.clone(), language), listed(through, language)) {
            (from, through) if from.is_empty() && through.is_empty() => {
                say!(language, "Nothing is known upstream of {start}.", "{start} 没有已知的上游。")
            }
            (from, through) if from.is_empty() || through.is_empty() => {
                say!(
                    language,
                    "Upstream of {start}: {from}{through}.",
                    "{start} 来自{from}{through}。"
                )
            }
            (from, through) => say!(
                language,
                "Upstream of {start}: {from}, by way of {through}.",
                "{start} 来自{from}，中间经过{through}。"
            ),
        });
    }
    if trace.direction != Direction::Upstream {
        let whole =
            |it: &Node| if it.layer == Layer::Table { Node::table(&it.owner) } else { it.clone() };
        let reached: Vec<_> =
            reached(trace, Direction::Downstream).into_iter().map(whole).collect();
        sentences.push(match listed(&reached, language) {
            all if all.is_empty() => {
                say!(language, "Nothing known depends on {start}.", "没有已知的内容依赖{start}。")
            }
            all => say!(language, "These depend on {start}: {all}.", "依赖{start} 的有：{all}。"),
        });
    }
    if !is_whole {
        sentences.push(say!(
            language,
            "Only the definitions that you may use are shown.",
            "只显示你有权使用的定义。"
        ));
    }
    if !trace.problems.is_empty() {
        sentences.push(say!(
            language,
            "Some SQL could not be followed, so there may be more.",
            "有些 SQL 未能解析，结果可能不完整。"
        ));
    }
    if trace.truncated {
        sentences.push(say!(
            language,
            "Only the nearest {} links are shown.",
            "只显示最近的{}条关系。",
            trace.edges.len()
        ));
    }
    sentences.join(language.pick(" ", ""))
}

/// The nearest first. A trace has its edges in the order in which they were met.
fn reached(trace: &Trace, direction: Direction) -> Vec<&Node> {
    let (mut met, mut reached): (HashSet<_>, _) = (trace.start.iter().collect(), Vec::new());
    for (near, far) in trace.edges.iter().map(|it| it.ends(direction)) {
        if met.contains(near) && met.insert(far) {
            reached.push(far);
        }
    }
    reached
}

pub fn table(trace: &Trace, language: Language) -> Table {
    let named = |node: &Node| Value::Text(format!("{} {node}", kind(node, language)));
    let how = |kind: Kind| Value::Text(language.pick(kind.words().0, kind.words().1).into());
    let joined = |all: &[Arc<str>], between: &str| Value::Text(all.join(between));
    let rows = trace.edges.iter().map(|edge| {
        vec![
            named(&edge.to),
            named(&edge.from),
            how(edge.kind),
            joined(&edge.expressions, " → "),
            joined(&[&edge.joins[..], &edge.filters].concat(), "; "),
            joined(edge.place.as_slice(), ""),
        ]
    });
    let titles = [
        ("this", "下游"),
        ("depends on", "上游"),
        ("how", "方式"),
        ("expression", "表达式"),
        ("conditions", "条件"),
        ("place", "位置"),
    ];
    Table { truncated: trace.truncated, ..Table::plain(&titles, rows.collect(), language) }
}

pub fn warnings(trace: &Trace, language: Language) -> Vec<String> {
    let each = trace.problems.iter().take(MOST_WARNINGS).map(|problem| {
        let (english, chinese) = problem.cause.words();
        format!("{}: {}", problem.place(), language.pick(english, chinese))
    });
    let more = trace.problems.len().saturating_sub(MOST_WARNINGS);
    each.chain((more > 0).then(|| {
        say!(language, "There are {more} more such problems.", "还有{more}个这样的问题。")
    }))
    .collect()
}
