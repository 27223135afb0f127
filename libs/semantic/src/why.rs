//! What a question about the cause of a change asks for, beyond a comparison of two periods.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use serde::{Deserialize, Serialize};

use crate::contract::Contract;
use crate::describe::Describer;
use crate::proposal::Group;
use crate::say;
use crate::time::Window;

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Why {
    /// The way that the question says the metric went, from the earlier period to the later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub premise: Option<Direction>,
    /// By how much, as a fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed: Option<f64>,
    /// The parts of the earlier period's days and of the later one's that count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moments: Option<[Moments; 2]>,
    /// In a contract, the ledger's groups: they say where to search, and split no table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub among: Vec<Group>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
}

/// Whole minutes on the clock of the project's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moments {
    pub start: DateTime,
    /// Exclusive.
    pub end: DateTime,
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Up { Self::Down } else { Self::Up }
    }
}

impl Moments {
    pub fn length(self) -> SignedDuration {
        self.end.duration_since(self.start)
    }

    fn last_minute(self) -> DateTime {
        self.end.saturating_sub(MINUTE)
    }

    /// The days that it touches.
    pub fn days(self) -> Window {
        let end = if self.end.time() == Time::MIN {
            Ok(self.end.date())
        } else {
            self.end.date().tomorrow()
        };
        Window { start: Some(self.start.date()), end: end.ok(), unfinished: false }
    }
}

impl Describer<'_> {
    pub fn moments(self, moments: Moments) -> String {
        let (language, start, last) = (self.language, moments.start, moments.last_minute());
        let (day, from, to) = (start.date(), start.strftime("%H:%M"), last.strftime("%H:%M"));
        match last.date() {
            _ if start == last => say!(language, "at {from} on {day}", "{day} {from}"),
            same if same == day => {
                say!(language, "over {from}–{to} on {day}", "{day} {from}至{to}")
            }
            other => {
                say!(language, "over {day} {from} to {other} {to}", "{day} {from}至{other} {to}")
            }
        }
    }

    /// The earlier period of a comparison, and its own.
    pub fn compared(self, contract: &Contract) -> [String; 2] {
        match contract.why.as_ref().and_then(|why| why.moments) {
            Some(moments) => moments.map(|it| self.moments(it)),
            None => [contract.earlier_period(), contract.period]
                .map(|window| window.map(|it| self.period(&it)).unwrap_or_default()),
        }
    }

    pub fn why(self, why: &Why) -> String {
        let language = self.language;
        let cause = match why.premise {
            Some(Direction::Up) => language.pick("the cause of a rise", "上升的原因"),
            Some(Direction::Down) => language.pick("the cause of a fall", "下降的原因"),
            None => language.pick("the cause of the change", "变化的原因"),
        };
        match why.moments.map(|moments| moments.map(|it| self.moments(it))) {
            Some([earlier, own]) => {
                say!(language, "{cause} {own}, against {earlier}", "{own}相比{earlier}{cause}")
            }
            None => cause.to_owned(),
        }
    }
}
