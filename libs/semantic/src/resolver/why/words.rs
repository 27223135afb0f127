//! The words of a "why" question. They count only in one, so they never hide a name or a value.

use crate::why::Direction;

/// They ask for a cause wherever a clause opens with them, and in Chinese wherever they stand.
pub const CUES: &str = "why|why so|why is that|why's that|why was that|why is this|why did that happen|\
    how come|explain why|reason why|reasons why|the reason why|what caused|what caused that|what caused it|\
    what causes|what is causing|what's causing|what has caused|what drove|what drove that|what drove it|\
    what drives|what is driving|what's driving|what was driving|what has driven|what explains|\
    what explains that|what is behind|what's behind|what was behind|what lies behind|what led to|\
    what contributed to|what accounts for|root cause|root causes|root cause of|root causes of|\
    root cause for|root cause analysis of|what is the root cause of|what was the root cause of|\
    为什么|为什么会|为何|为何会|为啥|怎么会|这是为什么|是为什么|什么原因|是什么原因|什么原因导致|是什么原因导致|\
    什么原因造成|是什么原因造成|是什么导致|什么导致|是什么造成|归因|归因分析|的归因|的归因分析|做归因|做个归因|波动归因|\
    异动归因|根因|根因分析|的根因";

/// They do so only beside a word for a change.
pub const WEAK_CUES: &str = "explain|attribute|diagnose|investigate|what made|reason for|\
    reasons for|cause of|causes of|driver of|drivers of|main drivers of|main cause of|main reason for|\
    caused|drove|explains|is behind|was behind|led to|is responsible for|was responsible for|\
    原因|的原因|主要原因|的主要原因|原因分析|的原因分析|原因是什么|的原因是什么|的主要原因是什么|怎么回事|是怎么回事|导致|造成|拖累";

/// "Which store caused the drop" says where to search, as "by store" does.
pub const WHICH: &str = "which|哪个|哪些|是哪个|是哪些";

/// They say how the change felt, and the answer gives its size.
pub const EMPHASIS: &str = "so|so much|so sharply|this much|that much|sharply|suddenly|sudden|sharp|big|huge|\
    steep|steeply|significantly|dramatically|unusually|这么多|那么多|这么厉害|这么快|这么|那么|突然|大幅|明显";

/// The first list that has a word in the question counts, since "low" may also be a priority.
pub const CHANGES: [&[(Option<Direction>, &str)]; 2] = [
    &[
        (
            Some(Direction::Down),
            "drop|drops|dropped|dropping|drop off|fall|falls|fell|fallen|falling|decline|declined|\
             declining|decrease|decreased|decreasing|dip|dipped|plunge|plunged|plummet|plummeted|slump|\
             slumped|tank|tanked|crash|crashed|collapse|collapsed|shrink|shrank|shrunk|shrinking|go down|\
             went down|gone down|going down|come down|下降|下滑|下跌|降低|减少|暴跌|大跌|骤降|回落|变少|变低|走低|\
             萎缩|跌了|降了|少了|低了|掉了",
        ),
        (
            Some(Direction::Up),
            "rise|rises|rose|risen|rising|increase|increased|increasing|grow|grew|grown|growing|growth|\
             jump|jumped|spike|spiked|surge|surged|soar|soared|climb|climbed|go up|went up|gone up|\
             going up|shoot up|shot up|上升|上涨|增长|增加|提升|提高|升高|暴涨|大涨|飙升|激增|突增|变多|变高|走高|涨了|\
             升了|多了|高了",
        ),
        (
            None,
            "change|changed|changes|changing|move|moved|shift|shifted|differ|different|difference|\
             fluctuate|fluctuation|swing|improve|improved|improvement|worsen|worsened|get worse|got worse|\
             变化|变动|波动|异动|变了|差异",
        ),
    ],
    &[
        (
            Some(Direction::Down),
            "down|lower|low|less|fewer|smaller|weak|weaker|跌|降|低|少|偏低|偏少",
        ),
        (Some(Direction::Up), "up|higher|high|more|larger|bigger|stronger|涨|升|高|偏高|偏多"),
        (None, "better|worse"),
    ],
];

pub const VERSUS: &str = "vs|vs.|versus|than|against|compared with|compared to|relative to|\
    对比|比|相比|相比于|相较于|较|和|与|跟";

/// Between the two ends of a range of times.
pub const UNTIL: &str = "to|and|-|~|until|till|through|到|至|和";

/// What leads up to a time or its day, and what trails it.
pub const BEFORE_A_TIME: &str =
    "between|from|at|on|during|over|in|the|same time|same times|same hours|t|在|从|的";
pub const AFTER_A_TIME: &str = "之间|期间|的|相比|同一时间|同时段|同一时段";
