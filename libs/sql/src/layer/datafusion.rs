//! DataFusion, which reads files. It mostly follows PostgreSQL.

use super::typed::Spelling;
use crate::Traits;

pub struct DataFusion;

impl Spelling for DataFusion {
    fn text(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    fn bytewise(&self, text: &str, _: &Traits) -> String {
        text.to_owned()
    }
}
