//! One project's knowledge. Each part is read when it is first needed, and then kept.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use askgraph_policies::Scope;
use askgraph_semantic::project::Project;

use crate::definitions::Definitions;
use crate::documents::{Documents, Section};
use crate::files::Problem;
use crate::mentions::{Identifiers, Mentions};
use crate::skills::{self, Skill};
use crate::vectors::Vectors;

const USUAL_FOLDER: &str = "knowledge";

pub struct Library {
    pub(crate) project: Arc<Project>,
    /// The project file's.
    folder: PathBuf,
    pub(crate) vectors: Vectors,
    definitions: OnceLock<Definitions>,
    identifiers: OnceLock<Identifiers>,
    documents: OnceLock<Documents>,
    skills: OnceLock<Vec<Skill>>,
    subagents: OnceLock<Vec<Skill>>,
}

impl Library {
    /// With no folder for them, vectors are kept in memory only.
    pub fn new(project: Arc<Project>, folder: &Path, vectors: Option<PathBuf>) -> Self {
        Self {
            project,
            folder: folder.to_owned(),
            vectors: Vectors::new(vectors),
            definitions: OnceLock::new(),
            identifiers: OnceLock::new(),
            documents: OnceLock::new(),
            skills: OnceLock::new(),
            subagents: OnceLock::new(),
        }
    }

    /// The documents that cannot be used, and why.
    pub fn problems(&self) -> &[Problem] {
        &self.documents().problems
    }

    /// Every skill, whatever its review says.
    pub fn skills(&self) -> &[Skill] {
        self.skills.get_or_init(|| skills::read_skills(&self.folder, &self.project))
    }

    /// Every subagent, whatever its review says.
    pub fn subagents(&self) -> &[Skill] {
        self.subagents.get_or_init(|| skills::read_subagents(&self.folder, &self.project))
    }

    /// Whether the text speaks of nothing that the role is kept from knowing.
    pub fn may_read(&self, text: &str, scope: &Scope) -> bool {
        !scope.is_restricted() || self.mentions(text).are_known_to(scope)
    }

    fn mentions(&self, text: &str) -> Mentions {
        self.identifiers().mentions(text, &self.project)
    }

    pub(crate) fn definitions(&self) -> &Definitions {
        self.definitions.get_or_init(|| Definitions::of(&self.project))
    }

    pub(crate) fn sections_for(&self, scope: &Scope) -> Vec<&Section> {
        let all = self.documents().sections.iter();
        all.filter(|it| it.is_for(scope, &self.project, || self.identifiers())).collect()
    }

    fn identifiers(&self) -> &Identifiers {
        self.identifiers.get_or_init(|| Identifiers::of(&self.project))
    }

    fn documents(&self) -> &Documents {
        self.documents.get_or_init(|| {
            let paths: Vec<_> = match &self.project.knowledge {
                Some(paths) => paths.iter().map(|path| self.folder.join(path)).collect(),
                None => {
                    Vec::from_iter(Some(self.folder.join(USUAL_FOLDER)).filter(|it| it.exists()))
                }
            };
            Documents::read(&paths, &self.project)
        })
    }
}
