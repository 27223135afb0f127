//! The workflow that answers a question: one file for each node, and one that wires them.
//!
//! A node only calls on the libraries, and records what it decided and why. It never reads the
//! outside world but through an effect, and never holds logic that a library could own.

mod analyst;
mod approve;
mod attribution;
mod bind;
mod catalogue;
mod clarify;
mod confirm;
mod discovery;
mod earlier;
mod execute;
mod explain;
mod explore;
mod guard;
mod guidance;
mod intent;
mod lineage;
mod model;
mod plan;
mod present;
mod recall;
mod reconciliation;
mod reflect;
mod remember;
mod replica;
mod resolve;
mod respond;
mod result_validation;
mod reuse;
mod served;
mod setting;
mod skill_audit;
mod spellings;
mod validate;
mod view;
mod workflow;
mod workspace;

pub use approve::Ruling;
pub use model::experts::abilities as python_abilities;
pub use model::narrate::UNFOUNDED;
pub use recall::{RECALL, search};
pub use reconciliation::{jobs as reconciliation_jobs, pour_all};
pub use setting::{Env, World};
pub use workflow::{QuestionWorkflow, workflow};
pub use workspace::{PROJECT_TEXT, artifacts_of};
