//! English verbs that change no figure. None says how a thing turned out, as "cancel" does.

use super::{Verb, Vocabulary, Word};

/// The first word of each also takes the regular endings.
pub const REGULAR: Vocabulary =
    &[(Word::Verb(Verb::Light), LIGHT), (Word::Verb(Verb::Relation), RELATIONS)];
pub const OTHER_FORMS: Vocabulary =
    &[(Word::Verb(Verb::Light), LIGHT_FORMS), (Word::Verb(Verb::Relation), RELATION_FORMS)];

const LIGHT: &str = "score|charge|carry out|suffer|experience|show up|show up in|turn up|turn up in|give us|get|make|take|generate|bring|earn|receive|record|handle|place|achieve|reach|hit|produce|\
    contribute|come|go|exist|perform|log|own|operate|issue|raise|submit|file|book|process|\
    occur|happen|appear|represent|involve|cover|put|keep|clock|look|fare|stand|sit|attract|\
    draw|drive|yield|incur|lodge|spread|distribute|divide|slice|tag|label|mark|consider|\
    register|take in|bring in|come in|come from|appear in|account for|make up|clock up|\
    rack up|notch up|chalk up|pull in|rake in|ring up|run up|come out|come out at|\
    work out to|come in at|end up|end up with|wind up|turn out|stand at|sit at|run at|\
    look like|deal with|put in|put through|come through|take place|amount to|add up to|\
    come to|correspond to|relate to|link to|associate with|attribute to|classify as|\
    categorize as|categorise as|mark as|flag as|cost us|earn us|make us|bring us|land at|\
    land in|fall in|fall into|fall under|stem from|originate from|arise from|result from|\
    flow from";
const LIGHT_FORMS: &str = "gave us|gave|shown up|rang up|rung up|ran up|came out|came out at|came in at|wound up|stood|stood at|gone|\
    taken in|reported|drew|drove|driven|dealt with|went through|goes through|gone through|\
    came through|took place|taken place|attributable to|fall on|classed as|flagged|totalled|\
    totaled|totalling|totaling|got|gotten|made|took|taken|took in|brought|brought in|came|\
    came in|came from|went|saw|seen|charged|created|made up|given|listed|stored|shared by|\
    share the|found|responsible for|accountable for|behind|fell in|fell into|fell under|\
    thanks to";
const RELATIONS: &str = "star|target|write|publish|post|present|offer|provide|hold|carry|serve|assign|assign to|attend|work|\
    work for|work at|employ|speak|teach|play|locate|situate|live|reside|run|feature|cause|\
    send|conduct|build|manufacture|host|open|sign|acquire|onboard|create|stay|visit|manage|\
    look after|deliver|treat|stock|supply|ship|start|ride|fly|travel|study|rent|hire|lease|\
    borrow|lend|watch|listen to|read|stream|download|enrol|enroll|enter|train|coach|support|\
    insure|underwrite|fund|finance|sponsor|organize|organise|direct|author|compose|\
    perform in|star in|act in|appear on|design|develop|assemble|pack|pick|load|haul|\
    transport|route|dispatch|collect|prepare|cook|bake|wear|fit|install|inspect|test|examine|\
    diagnose|prescribe|refer|admit|consult|advise|recruit|flow|cross|belong|originate|source|\
    stock in|keep in|specialize in|specialise in|participate in|take part in|engage in|\
    deal in|trade in|invest in|advertise|promote|launch|release|schedule|arrange|allocate|\
    allocate to|subscribe to|sign up for|apply for|book through|choose";
const RELATION_FORMS: &str = "wrote|written|held|spoken|taught|based|ran|sent|built|added|rode|ridden|flew|flown|lent|\
    wore|worn|chose|chosen|took part in|underwrote|underwritten|kept in";

/// The phrase with each ending that its verb may take. A doubled letter is tried for all.
pub fn inflected(phrase: &str) -> Vec<String> {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let (stem, last) = verb.split_at(verb.len() - 1);
    let forms = match last {
        "y" if !stem.ends_with(['a', 'e', 'o', 'u']) => {
            vec![format!("{stem}ies"), format!("{stem}ied"), format!("{verb}ing")]
        }
        "e" => vec![format!("{verb}s"), format!("{verb}d"), format!("{stem}ing")],
        _ => {
            let third = if "sxho".contains(last) { "es" } else { "s" };
            [third, "ed", "ing", &format!("{last}ed"), &format!("{last}ing")]
                .map(|ending| format!("{verb}{ending}"))
                .into()
        }
    };
    forms.into_iter().chain([verb.to_owned()]).map(|form| form + rest).collect()
}
