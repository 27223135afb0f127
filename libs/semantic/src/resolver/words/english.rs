//! English grammar words. Phrases are separated by `|`.

use super::{DURATION, Feature, PRICE, Scale, Unit, Verb, Vocabulary, Word, most, trade};
use crate::proposal::{Comparison, TextMatch};
use crate::time::Grain;

pub const WORDS: Vocabulary = &[
    (
        Word::Filler,
        "the|a|an|a single|any|all|all of|our|my|we|i|you|we've|i've|there|please|pls|plz|kindly|thanks|\
         thank you|can|could|would|can you|let's|let me|i'd like|i would like|i'd like to|\
         i would like to|we'd like|we'd like to|i want|i want to|we want|we want to|i need|\
         i need to|we need|we need to|i wonder|i'm curious|help me|show me|show us|give|give me|\
         give us|tell me|tell us|get me|see|know|find out|look at|look up|take a look at|pull up|\
         calculate|work out|report on|report of|summarize|summarise|summary of|with us|for us|\
         for me|from us|to us|either|both|exactly|actually|quickly|look like|looking|how|what's|\
         what is|what was|what are|what were|who's|who is|who was|who are|who were|how's|\
         in the database|in the system|in our system|on record|on file|worth|performing|come to|\
         came to|add up to|amount to",
    ),
    (
        Word::Request,
        "show|find|check|display|pull|fetch|compute|plot|chart|graph|summary|figure|figures|\
         numbers|data|quick",
    ),
    (Word::Only, "only|just"),
    (Word::Now, "now|right now|currently|at the moment|at present"),
    (Word::Greeting, "hi|hello|hey|good morning|who are you"),
    (
        Word::Help,
        "help|what can you do|what can i ask|what can i ask about|what can you answer|\
         what questions can i ask|what data|what metrics|which metrics|list metrics|\
         list the metrics|available metrics|what metrics are available|what data is available",
    ),
    (Word::Define, "define|defined|definition|calculated|computed|measured|formula|meaning"),
    (Word::Be, "is|are|was|were|be|been|being|equals|equal to|is equal to|named|called|titled"),
    (Word::Link, "that|who|used on|used in|used by|used for|do|does|did|done|doing|they|it"),
    (
        Word::Verb(Verb::Light),
        "get|gets|got|gotten|make|makes|made|take|takes|took|taken|take in|took in|generate|\
         generates|generated|generating|bring|brings|brought|bring in|brings in|brought in|earn|\
         earns|earned|earning|receive|received|record|recorded|handle|handles|handled|place|\
         places|placed|achieve|achieved|reach|reached|hit|produce|produced|contribute|contributed|\
         come|comes|came|come in|came in|come from|comes from|came from|go|goes|went|saw|seen|\
         exist|\
         perform|performed|logged|charged|own|owns|owned|\
         operate|operates|operated|appear in|appears in|appeared in|issue|issued|raise|raised|\
         submit|submitted|filed|booked|created|processed",
    ),
    (trade("sold", &["sales"]), "sell|sells|sold|selling"),
    (trade("spent", &["spend", "spending"]), "spend|spends|spent|spending"),
    (trade("bought", &[]), "buy|buys|bought|buying"),
    (trade("purchased", &[]), "purchase|purchased"),
    (trade("ordered", &[]), "ordered"),
    (Word::Of, "of"),
    (Word::Possessive, "'s|'"),
    (
        Word::In,
        "in|on|at|for|during|within|among|across|across all|throughout|under|via|through|using|use|uses|used|located in|based in|live in|lives in|living in|work in|works in|working in|work at|work for|belong to|belongs to|belonging to",
    ),
    (Word::From, "from"),
    (Word::To, "to|into"),
    (Word::With, "with|having|has|have|had|whose|where|when"),
    (Word::By, "by|based on|in terms of|measured by|according to|grouped by|group by|segmented by"),
    (Word::Each, "each|every|for each|for every|in each|within each|by each|across|of each"),
    (Word::Per, "per"),
    (Word::And, "and|as well as|along with|together with|alongside|next to|nor"),
    (Word::Or, "or"),
    (
        Word::Not,
        "not|non|isn't|aren't|wasn't|weren't|don't|doesn't|didn't|haven't|hasn't|excluding|exclude|\
         excl|except|except for|other than|apart from|aside from|outside|outside of|but not|\
         not including|not counting|leaving out|leave out|ignoring|neither|not yet|everywhere but|\
         everywhere except|everything but|everything except|all but|not equal to",
    ),
    (Word::NotAfter, "excluded"),
    (Word::No, "no|without|missing"),
    (Word::Other, "other"),
    (Word::Which { several: false }, "which|what|which of"),
    (Word::List, "list|list of|name the"),
    (Word::HowMany, "how many|number of|count of|no. of|num of|num"),
    (Word::HowMuch, "how much|how much money|amount of"),
    (Word::Quantity, "how long|how big|how high|how large"),
    (Word::Count, "count|counts"),
    (Word::Amount, "amount|amounts|value"),
    (Word::Total, "total|totals|sum|sum of|overall|grand total|aggregate"),
    (Word::Average, "average|avg|mean|on average"),
    (Word::Distinct, "distinct|unique|different"),
    (Word::Combined, "combined|in total|altogether|together|in all|all together"),
    (Word::Separately, "respectively|separately|individually|side by side"),
    (Word::Versus, "vs|versus|against|compare|compared to|compared with|compare to|compare with"),
    (Word::Top { descending: true }, "top|leading|number one"),
    (Word::Top { descending: false }, "bottom"),
    (most(true, Scale::Amount), "most|most often"),
    (most(false, Scale::Amount), "least|fewest"),
    (most(true, Scale::Level), "highest|greatest|max|maximum|peak"),
    (most(false, Scale::Level), "lowest|min|minimum"),
    (most(true, Scale::Size), "biggest|largest|busiest|most popular"),
    (most(false, Scale::Size), "smallest|least popular"),
    (most(true, Scale::Frequency), "most common|most frequent"),
    (most(false, Scale::Frequency), "least common|least frequent|rarest"),
    (most(true, Scale::Merit), "best|strongest"),
    (most(false, Scale::Merit), "worst|weakest"),
    (most(true, Scale::Attribute(DURATION)), "longest"),
    (most(false, Scale::Attribute(DURATION)), "shortest"),
    (most(true, Scale::Attribute(PRICE)), "most expensive|priciest"),
    (most(false, Scale::Attribute(PRICE)), "least expensive|cheapest"),
    (Word::Sorted, "rank|ranks|ranked|ranking|sort|sorted|leaderboard"),
    (
        Word::Direction { descending: true },
        "descending|desc|in descending order|highest first|largest first|biggest first|\
         highest to lowest|from highest to lowest|high to low|from high to low|most to least|\
         from most to least|largest to smallest|from largest to smallest",
    ),
    (
        Word::Direction { descending: false },
        "ascending|asc|in ascending order|lowest first|smallest first|lowest to highest|\
         from lowest to highest|low to high|from low to high|least to most|from least to most|\
         smallest to largest|from smallest to largest",
    ),
    (Word::Over, "over"),
    (
        Word::Compare(Comparison::Above),
        "above|more than|greater than|higher than|larger than|bigger than|longer than|exceeds|\
         exceed|exceeded|exceeding|in excess of",
    ),
    (
        Word::Compare(Comparison::AtLeast),
        "at least|no less than|no fewer than|not less than|greater than or equal to",
    ),
    (
        Word::Compare(Comparison::Below),
        "below|under|less than|fewer than|lower than|smaller than|shorter than",
    ),
    (
        Word::Compare(Comparison::AtMost),
        "at most|no more than|not more than|up to|less than or equal to",
    ),
    (
        Word::CompareAfter(Comparison::AtLeast),
        "or more|or above|or higher|or greater|or over|or longer|and above|and up|and over|+",
    ),
    (
        Word::CompareAfter(Comparison::AtMost),
        "or less|or fewer|or below|or lower|or under|or shorter|and below|and under",
    ),
    (Word::Between, "between"),
    (Word::Match(TextMatch::Contains), "contains|contain|containing|includes|include|mentions"),
    (
        Word::Match(TextMatch::StartsWith),
        "starts with|start with|starting with|begins with|begin with|beginning with",
    ),
    (Word::Match(TextMatch::EndsWith), "ends with|end with|ending with|ends in|end in|ending in"),
    (Word::Empty, "empty|null|blank|missing"),
    (Word::Unit(Unit::Seconds(0.001)), "millisecond|milliseconds|ms"),
    (Word::Unit(Unit::Seconds(1.0)), "second|seconds|sec|secs"),
    (Word::Unit(Unit::Seconds(60.0)), "minute|minutes|min|mins"),
    (Word::Unit(Unit::Seconds(3_600.0)), "hour|hours|hr|hrs"),
    (Word::Unit(Unit::Money("usd")), "dollar|dollars|usd|$"),
    (Word::Unit(Unit::Money("cny")), "yuan|cny|rmb|¥"),
    (Word::Unit(Unit::Money("eur")), "euro|euros|eur|€"),
    (Word::Unit(Unit::Money("gbp")), "gbp|£"),
    (Word::Grain(Grain::Day), "day|days|date|dates"),
    (Word::Grain(Grain::Week), "week|weeks"),
    (Word::Grain(Grain::Month), "month|months|calendar month"),
    (Word::Grain(Grain::Quarter), "quarter|quarters|qtr"),
    (Word::Grain(Grain::Year), "year|years|calendar year"),
    (Word::Every(Grain::Day), "daily|day by day|on a daily basis"),
    (Word::Every(Grain::Week), "weekly|week by week|on a weekly basis"),
    (Word::Every(Grain::Month), "monthly|month by month|on a monthly basis|over the months"),
    (Word::Every(Grain::Quarter), "quarterly|quarter by quarter|on a quarterly basis"),
    (
        Word::Every(Grain::Year),
        "yearly|annual|annually|year by year|on a yearly basis|on an annual basis|over the years",
    ),
    (Word::Trend, "trend|trends|trended|trending|over time|time series|timeline|evolution"),
    (
        Word::Changed,
        "change|changed|changes|evolve|evolved|develop|developed|move|moved|vary|varied",
    ),
    (Word::AllTime, "all time|of all time|ever|lifetime|all dates|since the beginning|in history"),
    (
        Word::ReferBack,
        "what about|how about|instead|same|same thing|the same but|same thing but|same but|again|\
         then|switch to|make that|make it",
    ),
    (Word::Also, "also|too|as well|add"),
    (
        Word::Split,
        "break|break down|breakdown|break out|broken down|broken out|breaks down|split|break that down|\
         break it down|break this down|split that|split it|split this|drill down",
    ),
    (Word::Particle, "down|out"),
    (Word::EachAfter, "wise"),
    (Word::Pronoun, "their|those|these|them|its"),
    (
        Word::Unsupported(Feature::Write),
        "delete|update|insert|truncate|set|remove|drop|erase|alter|rename|modify|create",
    ),
    (Word::Unsupported(Feature::Forecast), "forecast|predict|prediction|projected|will|going to"),
    (Word::Unsupported(Feature::Attribution), "why|what caused|what drove|root cause"),
    (Word::Unsupported(Feature::Reconciliation), "reconcile|reconciliation|mismatch|discrepancies"),
    (Word::Unsupported(Feature::Lineage), "lineage|upstream|downstream"),
    (
        Word::Unsupported(Feature::PeriodComparison),
        "yoy|mom|qoq|wow|year over year|year on year|month over month|month on month|\
         quarter over quarter|quarter on quarter|week over week|week on week|growth|growth rate|\
         grow|grew|increase|increased|decrease|decreased|same period|difference",
    ),
    (
        Word::Unsupported(Feature::Share),
        "share|shares|percent|percentage|proportion|fraction|as a percent|as a percentage",
    ),
    (
        Word::Unsupported(Feature::RunningTotal),
        "running total|cumulative|running sum|moving average",
    ),
    (Word::Unsupported(Feature::Median), "median|percentile|standard deviation"),
    (
        Word::Unsupported(Feature::TimeOfDay),
        "hourly|by hour|per hour|time of day|day of week|day of the week|weekday|weekdays|weekends",
    ),
    (Word::Unsupported(Feature::Absence), "never"),
];
