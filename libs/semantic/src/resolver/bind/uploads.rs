//! An upload joins nothing, so a question that sets it beside other figures has no answer.

use super::Binder;
use crate::issue::{Gate, Issue};
use crate::project::Uploads;
use crate::resolver::Stop;
use crate::say;

impl Binder<'_> {
    /// "Sales vs budget" asks for neither the file's own sales nor the number of its rows.
    pub(super) fn check_uploads(&self) -> Result<(), Stop> {
        let sentence = self.sentence;
        let bare = sentence.quantities.iter().filter(|it| it.spans.len() == 1);
        let mut nouns = (sentence.mentions.iter().map(|it| (&it.noun, &it.span)))
            .chain(bare.map(|it| (&it.noun, &it.spans[0])));
        let Some((_, span)) = nouns.find(|(noun, span)| {
            noun.datasets.iter().any(|id| self.project.upload_of(id).is_some())
                && Uploads::is_set_beside(self.resolver.question, span)
        }) else {
            return Ok(());
        };
        let words = self.resolver.words(span);
        let message = say!(
            self.describer.language,
            "“{words}” is an upload and joins no other data, so it cannot be set beside other figures. Ask for each on its own, or ask to reconcile the two.",
            "“{words}”是上传的文件，与其他数据没有关联，不能放在一起比较。请分别提问，或要求核对两者。"
        );
        Err(Issue::new(Gate::Calculation, words, message).into())
    }
}
