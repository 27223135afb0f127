//! The two languages in which askgraph reads and writes.

use serde::{Deserialize, Serialize};

use crate::text::is_han;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh")]
    Chinese,
}

/// Formats the English or the Chinese text, whichever `language` asks for.
#[macro_export]
macro_rules! say {
    ($language:expr, $english:literal, $chinese:literal $(, $argument:expr)* $(,)?) => {
        match $language {
            $crate::language::Language::English => format!($english $(, $argument)*),
            $crate::language::Language::Chinese => format!($chinese $(, $argument)*),
        }
    };
}

impl Language {
    /// Chinese questions often hold English names, so any Chinese character decides.
    pub fn of(text: &str) -> Self {
        if text.chars().any(is_han) { Self::Chinese } else { Self::English }
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }

    /// "a, b and c".
    pub fn all_of(self, items: &[String]) -> String {
        self.list(items, self.pick(" and ", "和"))
    }

    /// "a, b or c".
    pub fn any_of(self, items: &[String]) -> String {
        self.list(items, self.pick(" or ", "或"))
    }

    fn list(self, items: &[String], last_separator: &str) -> String {
        match items {
            [] => String::new(),
            [only] => only.clone(),
            [most @ .., last] => [&most.join(self.pick(", ", "、")), last_separator, last].concat(),
        }
    }
}
