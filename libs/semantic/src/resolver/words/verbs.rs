//! The nouns that English makes of a verb, so that "rented" finds the rentals.

/// Verbs whose nouns no ending gives.
const IRREGULAR: [(&str, &str); 14] = [
    ("paid|pay|pays|paying", "payment"),
    ("published|publish|publishes", "publication"),
    ("wrote|written|write|writes", "author|writer"),
    ("taught", "teacher"),
    ("born", "birth"),
    ("died", "death"),
    ("flew|flown|fly|flies", "flight"),
    ("sang|sung", "singer"),
    ("subscribed|subscribe|subscribes", "subscription"),
    ("prescribed|prescribe|prescribes", "prescription"),
    ("applied|apply|applies", "application"),
    ("admitted|admit|admits", "admission"),
    ("complained|complain|complains", "complaint"),
    ("injured", "injury"),
];
const EVENT_ENDINGS: [&str; 8] = ["", "ing", "ment", "al", "ion", "ation", "ance", "y"];
const AGENT_ENDINGS: [&str; 2] = ["er", "or"];

pub(crate) struct Derived {
    pub noun: String,
    /// It names who does it, as "supplier" does, rather than what is done.
    pub is_agent: bool,
}

/// Every spelling that the verb's nouns might have. Most are no words, and name nothing.
pub(crate) fn derived_nouns(verb: &str) -> Vec<Derived> {
    let irregular = IRREGULAR.iter().filter(|(forms, _)| forms.split('|').any(|it| it == verb));
    let regular = stems(verb).into_iter().flat_map(|stem| {
        let endings = EVENT_ENDINGS.iter().chain(&AGENT_ENDINGS);
        endings.map(move |ending| format!("{stem}{ending}"))
    });
    (irregular.flat_map(|(_, nouns)| nouns.split('|').map(str::to_owned)).chain(regular))
        .filter(|noun| noun != verb)
        .map(|noun| {
            let is_agent = AGENT_ENDINGS.iter().any(|ending| noun.ends_with(ending))
                && !verb.starts_with(&noun);
            Derived { noun, is_agent }
        })
        .collect()
}

fn stems(verb: &str) -> Vec<String> {
    let bare = ["ed", "ing", "es", "s", "e"].iter().find_map(|ending| verb.strip_suffix(ending));
    let bare = bare.unwrap_or(verb);
    if bare.len() < 2 || !bare.is_ascii() {
        return Vec::new();
    }
    let (head, last) = bare.split_at(bare.len() - 1);
    let mut stems = vec![bare.to_owned(), format!("{bare}e"), format!("{bare}{last}")];
    stems.extend(head.ends_with(last).then(|| head.to_owned()));
    stems.extend((last == "i").then(|| format!("{head}y")));
    stems.extend((last == "y").then(|| format!("{head}i")));
    stems
}
