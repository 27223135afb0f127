//! Spares the steps of one run from finding the same names and periods in its question again.

use std::sync::{Arc, Mutex, OnceLock};

use jiff::civil::Date;

use super::Edge;

/// For each token, the edges that need no data.
#[derive(Clone, Default)]
pub(in crate::resolver) struct Known(pub(super) Arc<OnceLock<Vec<Vec<Edge>>>>);

/// Holds what is known of the last question that was read with it. It is for one project only.
#[derive(Default)]
pub struct Memo(Mutex<Option<(String, Date, Known)>>);

impl Memo {
    pub(in crate::resolver) fn of(&self, question: &str, today: Date) -> Known {
        let Ok(mut last) = self.0.lock() else { return Known::default() };
        last.take_if(|(text, day, _)| (text.as_str(), *day) != (question, today));
        last.get_or_insert_with(|| (question.to_owned(), today, Known::default())).2.clone()
    }
}
