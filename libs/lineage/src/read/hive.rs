//! Says Hive's and MaxCompute's own constructs in words that the parser knows.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::{after_group, is, is_sign, keyword, outermost};

type Tokens = Vec<TokenWithSpan>;

const AFTER_FROM: [&str; 12] = [
    "LATERAL",
    "WHERE",
    "GROUP",
    "HAVING",
    "WINDOW",
    "QUALIFY",
    "ORDER",
    "SORT",
    "CLUSTER",
    "DISTRIBUTE",
    "LIMIT",
    "UNION",
];

/// `FROM source INSERT … SELECT … INSERT … SELECT …` becomes one statement for each INSERT.
/// Each comes with its own line in the statement.
pub fn inserts(tokens: Tokens) -> Box<dyn Iterator<Item = (u64, Tokens)>> {
    let top: Vec<_> = outermost(&tokens).collect();
    let starts: Vec<_> =
        top.iter().copied().filter(|at| is(tokens.get(*at), &["INSERT"])).collect();
    let first_verb = top.into_iter().find(|at| is(tokens.get(*at), &["FROM", "SELECT", "INSERT"]));
    let from = first_verb
        .filter(|at| is(tokens.get(*at), &["FROM"]) && is(tokens.first(), &["FROM", "WITH"]));
    let (Some(from), Some(&first)) = (from, starts.first()) else {
        return Box::new([(1, tokens)].into_iter());
    };
    Box::new((0..starts.len()).map(move |nth| {
        let insert = &tokens[starts[nth]..starts.get(nth + 1).map_or(tokens.len(), |it| *it)];
        let is_clause =
            |at: &usize| is(insert.get(*at), &AFTER_FROM) && !is(insert.get(at - 1), &["WITHIN"]);
        let (head, tail) =
            insert.split_at(outermost(insert).skip(1).find(is_clause).unwrap_or(insert.len()));
        (insert[0].span.start.line, [&tokens[..from], head, &tokens[from..first], tail].concat())
    }))
}

pub fn plain(tokens: Tokens) -> Tokens {
    let (mut plain, mut at) = (Vec::with_capacity(tokens.len()), 0);
    // MaxCompute's `@name := SELECT …`.
    if is_sign(tokens.get(1), Token::Assignment) {
        plain.extend(["CREATE", "TEMPORARY", "VIEW"].map(keyword));
        plain.extend([tokens[0].clone(), keyword("AS")]);
        at = 2;
    }
    while let Some(token) = tokens.get(at) {
        let ahead =
            |words: &[&str]| words.iter().zip(at..).all(|(word, at)| is(tokens.get(at), &[word]));
        if ahead(&["LATERAL", "VIEW"]) {
            at = lateral_view(&tokens, at + 2, &mut plain);
        } else if ahead(&["IF", "NOT", "EXISTS"]) && is_sign(plain.last(), Token::RParen) {
            at += 3;
        } else {
            plain.push(token.clone());
            at += 1;
        }
    }
    plain
}

/// `[OUTER] f(…) t AS a, b` becomes `CROSS JOIN LATERAL f(…) t (a, b)`, which a join may follow.
fn lateral_view(tokens: &[TokenWithSpan], mut at: usize, plain: &mut Tokens) -> usize {
    at += usize::from(is(tokens.get(at), &["OUTER"]));
    let open = (at..tokens.len()).find(|at| is_sign(tokens.get(*at), Token::LParen));
    let mut end = open.map_or(tokens.len(), |open| after_group(tokens, open));
    plain.extend(["CROSS", "JOIN", "LATERAL"].map(keyword));
    plain.extend_from_slice(&tokens[at..end]);
    plain.push(keyword("AS"));
    match tokens.get(end) {
        Some(alias) if !is(Some(alias), &["AS"]) => {
            plain.push(alias.clone());
            end += 1;
        }
        _ => plain.push(keyword("_view")),
    }
    if !is(tokens.get(end), &["AS"]) {
        return end;
    } else if is_sign(tokens.get(end + 1), Token::LParen) {
        return end + 1;
    }
    let first = end + 1;
    end += 2;
    while is_sign(tokens.get(end), Token::Comma) {
        end += 2;
    }
    plain.push(TokenWithSpan::wrap(Token::LParen));
    plain.extend_from_slice(&tokens[first..end.min(tokens.len())]);
    plain.push(TokenWithSpan::wrap(Token::RParen));
    end
}
