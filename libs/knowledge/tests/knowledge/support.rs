//! A library over the demo's project and some files.

use std::sync::Arc;

use askgraph_knowledge::{Embedder, Learned, Library, Recalled, Search};
use askgraph_llm::Client;
use askgraph_policies::{Caller, Scope};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;
use tempfile::TempDir;

pub const EAST: &str = "user:east_manager";

pub struct Shelf {
    pub project: Arc<Project>,
    pub library: Library,
    pub folder: TempDir,
}

impl Shelf {
    pub fn demo(files: &[(&str, &str)]) -> Self {
        Self::new(askgraph_demo::PROJECT, files)
    }

    pub fn new(project: &str, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self::open(Arc::new(Project::parse(project).unwrap()), folder)
    }

    pub fn open(project: Arc<Project>, folder: TempDir) -> Self {
        let vectors = folder.path().join("vectors");
        Self {
            library: Library::new(project.clone(), folder.path(), Some(vectors)),
            project,
            folder,
        }
    }

    pub fn scope(&self, who: &str) -> Scope<'_> {
        Scope::of(&Caller::from_principal(who), &self.project, Language::English).unwrap()
    }

    pub async fn search(&self, who: &str, text: &str) -> Recalled {
        self.search_with(who, text, None::<&Client>).await
    }

    pub async fn search_with(
        &self,
        who: &str,
        text: &str,
        embedder: Option<&impl Embedder>,
    ) -> Recalled {
        let search =
            Search { text, scope: &self.scope(who), skills: None, learned: Learned::default() };
        self.library.search(search, embedder).await
    }
}
