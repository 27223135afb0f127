//! English grammar words. Phrases are separated by `|`.

use super::{
    AGE, DURATION, Feature, HEIGHT, PAY, PRICE, Scale, Unit, Vocabulary, WEIGHT, Word, growth,
    most, trade,
};
use crate::proposal::{Comparison, TextMatch};
use crate::time::Grain;

pub const WORDS: Vocabulary = &[
    (
        Word::Filler,
        "confirm|please confirm|series of|in one table|in a table|in the same table|as a table|\
         in a single table|can you report|please report|track|view of|for the period|in the period|during the period|\
         over the period|return the|return all|return a|return their|return its|return each|select the|select all|\
         output the|report the|report our|view the|view all|group the|group our|track the|track our|\
         would you mind|do you mind|telling me|showing me|giving me|sending me|checking|pulling|\
         pulling up|getting me|finding|working out|calculating|build a table of|make a table of|\
         create a table of|build a table with|build a report of|build me|make me|tabulate|lay out|\
         show both|show them|show all of them|put them|it'd be great to|it would be great to|\
         it would help to|would be helpful|would help|would be great|i'd be grateful for|appreciate|\
         any chance|any idea|is it possible to|i'm trying to|trying to|understand|figure out|\
         hoping to|i was hoping to|i was hoping for|i'm hoping to|i'd be interested in|i'd be keen to|\
         curious about|curious to|i'm curious about|wondering about|summarised|summarized|\
         dr|dr.|mr|mr.|mrs|mrs.|prof|prof.",
    ),
    (
        Word::Filler,
        "where are we on|where are we with|where are we at on|where do we stand on|where do we stand with|\
         how are we doing on|how are we doing with|how did we do on|how did we do with|how do we stand on|\
         i was wondering|i'm wondering|i am wondering|wondering|curious|i'm looking for|i am looking for|\
         looking for|i'm after|i'm interested in|i am interested in|interested in|would like|would love|\
         i'd love|i'd love to|like to|want|want to|need|need to|may i|might|do you know|do we know|\
         let me know|let us know|remind me|remind me of|send me|run me|walk me through|\
         take me through|go through|pull together|put together|draw up|bring up|dig up|dig out|\
         look into|check on|have a look at|a look at|a sense of|an idea of|a view of|a table of|\
         a rundown of|rundown of|a summary of|an overview of|overview of|a snapshot of|a picture of|\
         a report on|a chart of|a graph of|if you can|if possible|when you can|when you get a chance|\
         quick question|quick one|one more thing|ok|okay|thx|cheers|sorry|by the way|btw|fyi|\
         actual|really|simply|they're|we're|i'm|i'd|we'd|there's|it's|that's|me|us|\
         which ones|which are they|who are they|what are they|if so|if any|your|whole|entire|\
         company wide|companywide|across the board|\
         \
         as a whole|on our books|in our records|in the records|thanks a lot",
    ),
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
         numbers|data|quick|identify|retrieve|determine|records|showing|displaying",
    ),
    (Word::Only, "only|just"),
    (
        Word::Now,
        "now|as of now|as of today|as of right now|still|right now|currently|presently|at the moment|at present",
    ),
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
    (
        Word::Us,
        "across the company|across the business|for the company|for the business|for the whole company|for the whole business|in the company|\
         the company|the business|the platform|the firm|our company|our business|our platform",
    ),
    (
        Word::Kind,
        "type|types|kind|kinds|category|categories|region|regions|area|segment|segments|tier|ones|one",
    ),
    (Word::More, "more|fewer|less|higher|lower|greater|bigger|smaller|better|worse"),
    (Word::Loose, "as of|so|if|but|up|am|off"),
    (
        Word::Link,
        "that|who|used on|used in|used by|used for|do|does|did|done|doing|they|it|he|she|he/she|whom|in which|for which",
    ),
    (trade("sold", &["sales"]), "sell|sells|sold|selling"),
    (trade("spent", &["spend", "spending"]), "spend|spends|spent|spending"),
    (trade("bought", &[]), "buy|buys|bought|buying"),
    (trade("purchased", &[]), "purchase|purchased"),
    (trade("ordered", &[]), "ordered"),
    (trade("paid", &[]), "pay|pays|paid|paying|paid out|pay out"),
    (Word::Of, "of|about|out of"),
    (Word::Both, "both"),
    (Word::Possessive, "'s|'"),
    (
        Word::In,
        "in|on|at|for|due to|because of|paid with|paid by|paid via|paid through|pay with|pay by|during|within|among|across|across all|throughout|under|via|through|using|use|uses|used|located in|based in|live in|lives in|living in|work in|works in|working in|work at|work for|belong to|belongs to|belonging to",
    ),
    (Word::From, "from"),
    (Word::To, "to|into"),
    (Word::With, "with|having|has|have|had|whose|where|when"),
    (
        Word::By,
        "by|based on|judged by|going by|as measured by|in terms of|measured by|according to|grouped by|group by|segmented by",
    ),
    (
        Word::Each,
        "each|every|for each|divide up between|divide between|divided between|divided among|split between|\
         split among|spread over|distributed over|split over|spread among|distributed among|distributed between|broken down between|each combination of|every combination of|for each combination of|\
         for every combination of|one line per|one row per|a line per|a row per|one line for each|\
         one row for each|a line for each|a row for each|each of|for each of|in each of|at each|from each|for every|in each|within each|by each|across|of each",
    ),
    (Word::Per, "per"),
    (Word::And, "and|plus|as well as|along with|together with|alongside|next to|nor"),
    (Word::Or, "or"),
    (
        Word::Not,
        "not|isn't|aren't|wasn't|weren't|don't|doesn't|didn't|haven't|hasn't|hadn't|neither|\
         not yet|never|yet to|nobody|no one|no-one|have yet to|has yet to|failed to",
    ),
    (
        Word::Except,
        "non|excluding|exclude|excl|except|except for|other than|apart from|aside from|outside|\
         outside of|but not|not including|not counting|leaving out|leave out|ignoring|\
         everyone except|everyone but|anyone except|anyone but|anything but|anything except|\
         all except|everywhere but|everywhere except|everything but|everything except|all but|not equal to",
    ),
    (Word::NotAfter, "excluded"),
    (Word::No, "no|without|missing|zero|not a single|not one|not even one|lack|lacks|lacking"),
    (Word::Other, "other"),
    (Word::Which { several: false }, "which|what|which of|which one|which of our|which of the"),
    (
        Word::List,
        "list|listing|flag|flag any|list of|list out|name the|name all|enumerate|show all|show me all",
    ),
    (Word::Details, "details|information|info|full details|all columns|all fields|everything"),
    (Word::Times, "times"),
    (Word::HowMany, "how many|number of|count of|no. of|num of|num"),
    (Word::HowMuch, "how much|how much money|amount of"),
    (Word::Quantity, "how long|how big|how high|how large"),
    (Word::Count, "count|counts"),
    (Word::Amount, "amount|amounts|value"),
    (
        Word::Total,
        "total|totals|sum|sum of|add up|sum up|total up|tot up|tally|tally up|summed|overall|grand total|aggregate",
    ),
    (Word::Average, "average|avg|mean|on average"),
    (Word::Distinct, "distinct|unique|different"),
    (
        Word::Combined,
        "combined|in total|between them|added together|added up|in aggregate|collectively|all told|altogether|together|in all|all together",
    ),
    (Word::Separately, "respectively|separately|individually|side by side"),
    (
        Word::Versus,
        "vs|versus|than|against|stack up|stack up against|stacks up against|stacked up against|measure up to|\
         next to|alongside|side by side with|compared with that of|contrast|v|compare|compared to|compared with|compare to|compare with|\
         compared|compares|comparison|comparison of|relative to|compared against",
    ),
    (Word::Top { descending: true }, "top|leading|number one|no. 1|#1"),
    (Word::Top { descending: false }, "bottom"),
    (most(true, Scale::Amount), "most|most of all"),
    (most(false, Scale::Amount), "least|fewest"),
    (
        most(true, Scale::Level),
        "highest|highest single|single highest|lead|leads|led|in the lead|came first|came top|come top|comes top|came out on top|\
         comes out on top|on top|at the top|ahead|widest|fattest|greatest|max|maximum|peak|peaked|steepest|sharpest",
    ),
    (
        most(false, Scale::Level),
        "lowest|min|minimum|thinnest|slimmest|narrowest|came last|comes last|at the bottom|trails|trailed",
    ),
    (
        most(true, Scale::Size),
        "biggest|largest|biggest single|largest single|single biggest|single largest|busiest|most popular|most active",
    ),
    (most(false, Scale::Size), "smallest|least popular|quietest"),
    (
        most(true, Scale::Frequency),
        "most common|most frequent|most often|most frequently|most commonly|most frequently used|\
         most commonly used|most often used|most used",
    ),
    (most(false, Scale::Frequency), "least common|least frequent|rarest"),
    (most(true, Scale::Merit), "best|strongest|best performing|top performing"),
    (most(false, Scale::Merit), "worst|weakest|poorest|worst performing"),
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
    (
        Word::Sorted,
        "rank|ranks|ranked|ranking|sort|sorted|order the|order our|order all|leaderboard|ordered",
    ),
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
         exceed|exceeded|exceeding|in excess of|north of|rose above|rise above|went above|go above|climbed above|came in above|\
         came in over|ran over|ran above|beyond|topped|tops|topping|surpass|\
         surpassed|surpasses|passed|cleared|crossed|went over",
    ),
    (
        Word::Compare(Comparison::AtLeast),
        "at least|reached|reach|reaches|reaching|hit|a minimum of|minimum of|no less than|no fewer than|not less than|greater than or equal to",
    ),
    (
        Word::Compare(Comparison::Below),
        "below|under|south of|fell below|fall below|falls below|fallen below|dropped below|drop below|\
         dipped below|went below|came in below|came in under|short of|fell short of|stayed under|stayed below|less than|fewer than|lower than|smaller than",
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
    (Word::Unit(Unit::Other("kg")), "kg|kgs|kilo|kilos|kilogram|kilograms"),
    (Word::Unit(Unit::Other("g")), "gram|grams"),
    (Word::Unit(Unit::Other("t")), "ton|tons|tonne|tonnes"),
    (Word::Unit(Unit::Other("lb")), "lb|lbs"),
    (Word::Unit(Unit::Other("km")), "km|kilometer|kilometers|kilometre|kilometres"),
    (Word::Unit(Unit::Other("m")), "meter|meters|metre|metres"),
    (Word::Unit(Unit::Other("cm")), "cm|centimeters|centimetres"),
    (Word::Unit(Unit::Other("mi")), "mile|miles"),
    (Word::Unit(Unit::Other("sqm")), "sqm|square meters|square metres"),
    (Word::Unit(Unit::Other("sqft")), "sqft|sq ft|square feet"),
    (Word::Grain(Grain::Day), "day|days|date|dates"),
    (Word::Grain(Grain::Week), "week|weeks"),
    (Word::Grain(Grain::Month), "month|months|calendar month"),
    (Word::Grain(Grain::Quarter), "quarter|quarters|qtr"),
    (Word::Grain(Grain::Year), "year|years|calendar year"),
    (Word::Every(Grain::Day), "daily|day by day|day to day|from day to day|on a daily basis"),
    (
        Word::Every(Grain::Week),
        "weekly|week by week|week to week|from week to week|on a weekly basis",
    ),
    (
        Word::Every(Grain::Month),
        "monthly|month by month|month to month|from month to month|on a monthly basis|over the months",
    ),
    (
        Word::Every(Grain::Quarter),
        "quarterly|quarter by quarter|quarter to quarter|from quarter to quarter|on a quarterly basis",
    ),
    (
        Word::Every(Grain::Year),
        "yearly|annual|year to year|from year to year|annually|year by year|on a yearly basis|on an annual basis|over the years",
    ),
    (
        Word::Trend,
        "trend|trends|trended|trending|over time|time series|timeline|evolution|trajectory|progression",
    ),
    (
        Word::Changed,
        "change|changed|changes|evolve|evolved|develop|developed|move|moved|vary|varied|tracked|tracking|moves|moving|changing|shift|shifted|progressed|fluctuated|varies",
    ),
    (Word::AllTime, "all time|of all time|ever|lifetime|all dates|since the beginning|in history"),
    (
        Word::ReferBack,
        "what about|how about|instead|same|same thing|the same but|same thing but|same but|again|\
         then|switch to|restrict it to|restrict that to|limit it to|limit that to|narrow it to|narrow that to|\
         narrow it down to|narrow that down to|filter it to|filter that to|cut it to|cut that to|\
         trim it to|trim that to|restrict to|limit to|narrow to|filter to|make that|make it|do that|do the same|same again|same for|\
         same question|try|narrow that|narrow it|narrow that down|narrow it down|limit that|limit it|\
         restrict that|restrict it|filter that|filter it|cut that|cut it|change that to|change it to|swap to|\
         keep only|keep just|show that|show it|show me that|give me that|see that|get that|how does that|\
         how did that|how's that|what was it|what is it|what's that",
    ),
    (Word::Also, "also|too|as well|add|include|including"),
    (
        Word::Split,
        "group|break|breaking|splitting|breaking down|breaks|broke down|break down|breakdown|break out|broken down|broken out|breaks down|split|break that down|\
         break it down|break this down|split that|split it|split this|drill down|slice|slice that|slice it|split out|split up|group that|group it|distribution",
    ),
    (Word::Particle, "down|out|up"),
    (Word::EachAfter, "wise|level|basis|breakdown"),
    (Word::Pronoun, "their|those|these|them|its|his|her|his/her|of those|of these|of them"),
    (
        Word::Unsupported(Feature::Write),
        "delete|update|insert|truncate|set|remove|drop table|drop the|erase|alter|rename|modify|create a|create an|create table",
    ),
    (Word::Unsupported(Feature::Forecast), "forecast|predict|prediction|projected|will|going to"),
    (Word::Unsupported(Feature::Attribution), "why|what caused|what drove|root cause"),
    (Word::Unsupported(Feature::Reconciliation), "reconcile|reconciliation|mismatch|discrepancies"),
    (Word::Unsupported(Feature::Lineage), "lineage|upstream|downstream"),
    (
        Word::Earlier(Some(Grain::Year)),
        "yoy|y/y|year over year|year on year|this time last year|year before|a year earlier|a year before|a year ago|previous year|prior year|preceding year|previous fiscal year|prior fiscal year|preceding fiscal year|previous fy|prior fy|previous financial year|prior financial year",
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
         as a fraction|contribution to|contribution|contributions|mix|slice of|chunk of",
    ),
    (
        Word::Percent,
        "percent|percentage|percentages|per cent|pct|as a percent|as a percentage|as percent|\
         as percentages|as a %|as %|in percent|in %|in percentage terms",
    ),
    (
        Word::Running,
        "running total|running count of|running tally|running tally of|running totals|running sum",
    ),
    (
        Word::Cumulative,
        "cumulative|cumulatively|accumulate|accumulating|built up|build up|accumulated|cumulative total|cumulative sum",
    ),
    (Word::Unsupported(Feature::MovingAverage), "moving average|rolling average|running average"),
    (Word::Unsupported(Feature::Median), "median|percentile|standard deviation"),
    (
        Word::Unsupported(Feature::TimeOfDay),
        "hourly|by hour|per hour|time of day|day of week|day of the week|weekday|weekdays|weekends",
    ),
];

/// The halves of "the same month a year ago".
pub const SAME_PERIOD: &str = "period|time|point|stretch|span|quarter|month|months|day|days|dates";
pub const A_YEAR_BACK: &str = "last year|a year ago|a year earlier|a year before|one year earlier|\
    the year before|the previous year|the prior year";
