//! English grammar words. Phrases are separated by `|`.

use super::{
    AGE, DURATION, Feature, HEIGHT, PAY, PRICE, Scale, Unit, Verb, Vocabulary, WEIGHT, Word,
    growth, most, trade,
};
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
         for me|from us|to us|either|exactly|actually|quickly|look like|looking|how|what's|\
         what is|what was|what are|what were|who's|who is|who was|who are|who were|how's|\
         in the database|in the system|in our system|on record|on file|worth|performing|come to|\
         came to|add up to|amount to|yet|anything|at least one|one or more|some|corresponding|\
         respective|the results|the result|provide|a list of|in our database|in the data|in the catalog|in the catalogue|in our catalog|in our catalogue|on the books|\
         what're|each one|records of",
    ),
    (
        Word::Request,
        "show|find|check|display|pull|fetch|compute|plot|chart|graph|summary|figure|figures|\
         numbers|data|quick|return|identify|retrieve|determine|select|output|report|records|view|showing|displaying",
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
    (Word::Be, "is|are|was|were|be|been|being|equals|equal to|is equal to|named|called|titled|as"),
    (Word::Name, "name|names"),
    (Word::Loose, "so|if|but|than|up|am|me|off"),
    (
        Word::Link,
        "that|who|used on|used in|used by|used for|do|does|did|done|doing|they|it|he|she|he/she|whom|in which|for which",
    ),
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
         submit|submitted|filed|booked|created|processed|making|placing|getting|receiving|\
         receives|contributes|account for|accounts for|accounted for|make up|makes up|made up|\
         represent|represents|represented|occur|occurs|occurred|happen|happened|exists|appear|\
         appears|given|listed|stored|considered|associated with|related to|linked to|\
         corresponding to|correspond to|corresponds to|shared by|share the|involve|involves|\
         involved|involving|cover|covers|covered|handling|owning|found",
    ),
    (
        Word::Verb(Verb::Relation),
        "write|writes|wrote|written|publish|publishes|published|post|posts|posted|present|\
         presents|presented|offer|offers|offered|offering|provides|provided|hold|holds|held|\
         carry|carries|carried|serve|serves|served|serving|assigned|assigned to|attend|attends|\
         attended|work|works|worked|working|works for|worked for|worked at|works at|employ|\
         employs|employed|speak|speaks|spoken|teach|teaches|taught|play|plays|played|located|\
         situated|based|live|lives|living|reside|resides|run|runs|ran|feature|features|featured|\
         featuring|cause|causes|caused|sent|send|sends|conducted|built|manufactured|hosted",
    ),
    (trade("sold", &["sales"]), "sell|sells|sold|selling"),
    (trade("spent", &["spend", "spending"]), "spend|spends|spent|spending"),
    (trade("bought", &[]), "buy|buys|bought|buying"),
    (trade("purchased", &[]), "purchase|purchased"),
    (trade("ordered", &[]), "ordered"),
    (Word::Of, "of|about"),
    (Word::Both, "both"),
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
        "not|isn't|aren't|wasn't|weren't|don't|doesn't|didn't|haven't|hasn't|hadn't|neither|\
         not yet|never|yet to",
    ),
    (
        Word::Except,
        "non|excluding|exclude|excl|except|except for|other than|apart from|aside from|outside|\
         outside of|but not|not including|not counting|leaving out|leave out|ignoring|\
         everywhere but|everywhere except|everything but|everything except|all but|not equal to",
    ),
    (Word::NotAfter, "excluded"),
    (Word::No, "no|without|missing|zero|lack|lacks|lacking"),
    (Word::Other, "other"),
    (Word::Which { several: false }, "which|what|which of"),
    (Word::List, "list|list of|list out|name the|name all|enumerate|show all|show me all"),
    (Word::Details, "details|information|info|full details|all columns|all fields|everything"),
    (Word::Times, "times"),
    (Word::HowMany, "how many|number of|count of|no. of|num of|num|numbers of"),
    (Word::HowMuch, "how much|how much money|amount of"),
    (Word::Quantity, "how long|how big|how high|how large"),
    (Word::Count, "count|counts"),
    (Word::Amount, "amount|amounts|value"),
    (Word::Total, "total|totals|sum|sum of|overall|grand total|aggregate"),
    (Word::Average, "average|avg|mean|on average"),
    (Word::Distinct, "distinct|unique|different"),
    (Word::Combined, "combined|in total|altogether|together|in all|all together"),
    (Word::Separately, "respectively|separately|individually|side by side"),
    (
        Word::Versus,
        "vs|versus|against|compare|compared to|compared with|compare to|compare with|\
         compared|compares|comparison|comparison of|relative to|compared against",
    ),
    (Word::Top { descending: true }, "top|leading|number one"),
    (Word::Top { descending: false }, "bottom"),
    (most(true, Scale::Amount), "most"),
    (most(false, Scale::Amount), "least|fewest"),
    (most(true, Scale::Level), "highest|greatest|max|maximum|peak"),
    (most(false, Scale::Level), "lowest|min|minimum"),
    (most(true, Scale::Size), "biggest|largest|busiest|most popular"),
    (most(false, Scale::Size), "smallest|least popular"),
    (
        most(true, Scale::Frequency),
        "most common|most frequent|most often|most frequently|most commonly|most frequently used|\
         most commonly used|most often used|most used",
    ),
    (most(false, Scale::Frequency), "least common|least frequent|rarest"),
    (most(true, Scale::Merit), "best|strongest"),
    (most(false, Scale::Merit), "worst|weakest"),
    (most(true, Scale::Attribute(DURATION)), "longest"),
    (most(false, Scale::Attribute(DURATION)), "shortest"),
    (most(true, Scale::Attribute(PRICE)), "most expensive|priciest"),
    (most(false, Scale::Attribute(PRICE)), "least expensive|cheapest"),
    (most(true, Scale::Attribute(HEIGHT)), "tallest"),
    (most(true, Scale::Attribute(WEIGHT)), "heaviest"),
    (most(false, Scale::Attribute(WEIGHT)), "lightest"),
    (most(true, Scale::Attribute(PAY)), "highest paid|best paid"),
    (most(false, Scale::Attribute(PAY)), "lowest paid|worst paid"),
    (most(true, Scale::Attribute(&["population"])), "most populous|most populated"),
    (most(true, Scale::Age), "oldest|eldest"),
    (most(false, Scale::Age), "youngest"),
    (most(true, Scale::Recency), "latest|newest|most recent|most recently|last"),
    (most(false, Scale::Recency), "earliest|first"),
    (
        Word::SortBy,
        "ordered by|order by|sorted by|sort by|in order of|in the order of|arranged by|\
         order the results by|sort the results by|order them by|sort them by|sort that by|sort it by",
    ),
    (
        Word::InOrder { of_time: false },
        "alphabetically|alphabetical|alphabetical order|in alphabetical order|a to z|from a to z|\
         lexicographical order|in lexicographical order",
    ),
    (Word::InOrder { of_time: true }, "chronologically|in chronological order|in date order"),
    (Word::Sorted, "rank|ranks|ranked|ranking|sort|sorted|leaderboard|ordered"),
    (
        Word::Direction { descending: true },
        "descending|desc|longest to shortest|from longest to shortest|descending order|decreasing order|in decreasing order|in reverse|\
         from the highest to the lowest|starting from the top|in descending order|highest first|largest first|biggest first|\
         highest to lowest|from highest to lowest|high to low|from high to low|most to least|\
         from most to least|largest to smallest|from largest to smallest",
    ),
    (
        Word::Direction { descending: false },
        "ascending|asc|shortest to longest|from shortest to longest|ascending order|increasing order|in increasing order|\
         from the lowest to the highest|in ascending order|lowest first|smallest first|lowest to highest|\
         from lowest to highest|low to high|from low to high|least to most|from least to most|\
         smallest to largest|from smallest to largest",
    ),
    (Word::Over, "over"),
    (
        Word::Compare(Comparison::Above),
        "above|more than|greater than|higher than|larger than|bigger than|exceeds|\
         exceed|exceeded|exceeding|in excess of",
    ),
    (
        Word::Compare(Comparison::AtLeast),
        "at least|no less than|no fewer than|not less than|greater than or equal to",
    ),
    (Word::Compare(Comparison::Below), "below|under|less than|fewer than|lower than|smaller than"),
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
    (Word::Than(Comparison::Above, DURATION), "longer than"),
    (Word::Than(Comparison::Below, DURATION), "shorter than"),
    (Word::Than(Comparison::Above, AGE), "older than"),
    (Word::Than(Comparison::Below, AGE), "younger than"),
    (Word::Than(Comparison::Above, PRICE), "more expensive than|pricier than"),
    (Word::Than(Comparison::Below, PRICE), "less expensive than|cheaper than"),
    (Word::Than(Comparison::Above, HEIGHT), "taller than"),
    (Word::Than(Comparison::Above, WEIGHT), "heavier than"),
    (Word::Than(Comparison::Below, WEIGHT), "lighter than"),
    (Word::Attribute(AGE), "years old|years of age|how old"),
    (Word::Attribute(PRICE), "cost|costs|costing|priced|priced at"),
    (Word::Attribute(WEIGHT), "weigh|weighs|weighing|how heavy"),
    (Word::Attribute(HEIGHT), "how tall"),
    (Word::Between, "between"),
    (
        Word::Match(TextMatch::Contains),
        "contains|contain|containing|includes|include|mentions|\
         substring|has substring|the word|contain the word|contains the word|containing the word",
    ),
    (
        Word::Match(TextMatch::StartsWith),
        "starts with the letter|start with the letter|starting with the letter|\
         begins with the letter|begin with the letter|starts with|start with|starting with|begins with|begin with|beginning with",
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
    (Word::Also, "also|too|as well|add|include|including"),
    (
        Word::Split,
        "break|break down|breakdown|break out|broken down|broken out|breaks down|split|break that down|\
         break it down|break this down|split that|split it|split this|drill down",
    ),
    (Word::Particle, "down|out"),
    (Word::EachAfter, "wise"),
    (Word::Pronoun, "their|those|these|them|its|his|her|his/her|of those|of these|of them"),
    (
        Word::Unsupported(Feature::Write),
        "delete|update|insert|truncate|set|remove|drop table|drop the|erase|alter|rename|modify|create",
    ),
    (Word::Unsupported(Feature::Forecast), "forecast|predict|prediction|projected|will|going to"),
    (Word::Unsupported(Feature::Attribution), "why|what caused|what drove|root cause"),
    (Word::Unsupported(Feature::Reconciliation), "reconcile|reconciliation|mismatch|discrepancies"),
    (Word::Unsupported(Feature::Lineage), "lineage|upstream|downstream"),
    (
        Word::Earlier(Some(Grain::Year)),
        "yoy|y/y|year over year|year on year|same period last year|same period of last year|\
         same time last year|this time last year|same month last year|same quarter last year|\
         same day last year|same period a year ago|same period a year earlier|\
         same period the year before|same period the previous year|same period of the previous year|\
         same period in the previous year|same month the year before|same month a year earlier|\
         same month of the previous year|same quarter the year before|same quarter a year earlier|\
         same quarter of the previous year|year before|a year earlier|a year before|a year ago|\
         previous year|prior year|preceding year|year to year|from year to year|\
         previous fiscal year|prior fiscal year|preceding fiscal year|previous fy|prior fy|\
         previous financial year|prior financial year",
    ),
    (
        Word::Earlier(Some(Grain::Quarter)),
        "qoq|q/q|quarter over quarter|quarter on quarter|same period last quarter|quarter before|\
         a quarter earlier|previous quarter|prior quarter|preceding quarter|\
         previous fiscal quarter|prior fiscal quarter|preceding fiscal quarter",
    ),
    (
        Word::Earlier(Some(Grain::Month)),
        "mom|m/m|month over month|month on month|same period last month|same days last month|\
         same time last month|month before|a month earlier|a month before|a month ago|\
         previous month|prior month|preceding month",
    ),
    (
        Word::Earlier(Some(Grain::Week)),
        "wow|w/w|week over week|week on week|same period last week|same day last week|\
         same days last week|week before|a week earlier|a week before|a week ago|previous week|\
         prior week|preceding week",
    ),
    (
        Word::Earlier(Some(Grain::Day)),
        "dod|day over day|day on day|day before|a day earlier|previous day|prior day|preceding day",
    ),
    (
        Word::Earlier(None),
        "period over period|period on period|previous period|prior period|preceding period|\
         period before|one before",
    ),
    (growth(false, Some(true)), "growth|growth rate|growth rates|rate of change|rate of growth"),
    (growth(false, None), "grow|grows|grew|grown|growing|go up|went up|gone up|up or down"),
    (
        growth(false, Some(false)),
        "increase|increased|increases|rise|rose|risen|gain|gained|difference|delta|differ",
    ),
    (growth(true, None), "shrink|shrank|shrunk|go down|went down|gone down|declining"),
    (
        growth(true, Some(false)),
        "decrease|decreased|decreases|drop|dropped|decline|declined|fall|fell|fallen",
    ),
    (most(true, Scale::Level), "fastest"),
    (
        Word::Share,
        "share|shares|proportion|proportions|fraction|portion|as a share|as a proportion|\
         as a fraction|contribution to|mix",
    ),
    (
        Word::Percent,
        "percent|percentage|percentages|per cent|pct|as a percent|as a percentage|as percent|\
         as percentages|as a %|as %|in percent|in %|in percentage terms",
    ),
    (Word::Running, "running total|running totals|running sum|running"),
    (Word::Cumulative, "cumulative|cumulatively|accumulated|cumulative total|cumulative sum"),
    (Word::Unsupported(Feature::MovingAverage), "moving average|rolling average|running average"),
    (Word::Unsupported(Feature::Median), "median|percentile|standard deviation"),
    (
        Word::Unsupported(Feature::TimeOfDay),
        "hourly|by hour|per hour|time of day|day of week|day of the week|weekday|weekdays|weekends",
    ),
];
