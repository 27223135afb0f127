//! Likeness of meaning, from an embedding model. Each text is embedded once and kept by its hash.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use askgraph_llm::Client;
use tokio::sync::Mutex;

const BATCH: usize = 32;
/// In characters. Small models take 512 tokens, and a Chinese character may be one.
const LONGEST_TEXT: usize = 480;
/// A search goes on without vectors after this. The next one continues where it stopped.
const PATIENCE: Duration = Duration::from_secs(20);

pub trait Embedder: Sync {
    /// Vectors of different models are never compared.
    fn model(&self) -> &str;

    /// One vector for each text, or why there are none.
    fn embed(&self, texts: &[String])
    -> impl Future<Output = Result<Vec<Vec<f32>>, String>> + Send;
}

impl Embedder for Client {
    fn model(&self) -> &str {
        self.name()
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        Client::embed(self, texts).await.map_err(|failure| failure.to_string())
    }
}

type Kept = HashMap<blake3::Hash, Vec<f32>>;

pub(crate) struct Vectors {
    /// `None` keeps them in memory only.
    folder: Option<PathBuf>,
    /// By model and number of dimensions.
    kept: Mutex<HashMap<String, Kept>>,
}

impl Vectors {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, kept: Mutex::default() }
    }

    /// How like the query each text is, from 0 to 2.
    pub async fn likeness(
        &self,
        query: &str,
        texts: &[String],
        embedder: &impl Embedder,
    ) -> Result<Vec<f32>, String> {
        let compared = tokio::time::timeout(PATIENCE, self.compare(query, texts, embedder)).await;
        compared.unwrap_or_else(|_| Err(format!("embedding took over {} s", PATIENCE.as_secs())))
    }

    async fn compare(
        &self,
        query: &str,
        texts: &[String],
        embedder: &impl Embedder,
    ) -> Result<Vec<f32>, String> {
        let query = embed(&[query], embedder).await?.remove(0);
        let name = format!("{}-{}", &hash(embedder.model()).to_hex()[..16], query.len());
        let folder = self.folder.as_ref().map(|folder| folder.join(&name));
        let mut all = self.kept.lock().await;
        let kept = all.entry(name).or_insert_with(|| load(folder.as_deref(), query.len()));
        let mut seen = HashSet::new();
        let missing: Vec<_> = (texts.iter().map(String::as_str))
            .filter(|text| !kept.contains_key(&hash(text)) && seen.insert(*text))
            .collect();
        for batch in missing.chunks(BATCH) {
            let vectors = embed(batch, embedder).await?;
            if vectors.iter().any(|vector| vector.len() != query.len()) {
                return Err("the model gave vectors of different lengths".into());
            }
            let new: Kept = batch.iter().map(|text| hash(text)).zip(vectors).collect();
            // What cannot be saved is embedded again by the next process.
            let _ = folder.as_ref().map(|folder| save(folder, &new));
            kept.extend(new);
        }
        Ok(texts.iter().map(|text| 1.0 + dot(&query, &kept[&hash(text)])).collect())
    }
}

/// Vectors of length one.
async fn embed(texts: &[&str], embedder: &impl Embedder) -> Result<Vec<Vec<f32>>, String> {
    let cut: Vec<String> = texts.iter().map(|it| it.chars().take(LONGEST_TEXT).collect()).collect();
    let mut vectors = embedder.embed(&cut).await?;
    if vectors.len() != texts.len() || vectors.iter().any(|it| !dot(it, it).is_normal()) {
        return Err("the model did not give one vector for each text".into());
    }
    for vector in &mut vectors {
        let length = dot(vector, vector).sqrt();
        vector.iter_mut().for_each(|number| *number /= length);
    }
    Ok(vectors)
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn hash(text: &str) -> blake3::Hash {
    blake3::hash(text.as_bytes())
}

/// A batch is one file, named for its content and put in place by a rename, so processes may share
/// the folder and a damaged file is passed over.
fn save(folder: &Path, batch: &Kept) -> std::io::Result<()> {
    let mut bytes = Vec::new();
    for (hash, vector) in batch {
        bytes.extend(hash.as_bytes());
        bytes.extend(vector.iter().flat_map(|number| number.to_le_bytes()));
    }
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&bytes)?;
    file.persist(folder.join(blake3::hash(&bytes).to_string()))?;
    Ok(())
}

fn load(folder: Option<&Path>, dimensions: usize) -> Kept {
    let mut kept = Kept::new();
    for entry in folder.into_iter().flat_map(std::fs::read_dir).flatten().flatten() {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        if entry.file_name() != *blake3::hash(&bytes).to_hex() {
            continue;
        }
        let records = bytes.chunks_exact(blake3::OUT_LEN + 4 * dimensions);
        for (hash, numbers) in records.filter_map(<[u8]>::split_first_chunk) {
            let numbers = numbers.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
            kept.insert(blake3::Hash::from_bytes(*hash), numbers.collect());
        }
    }
    kept
}
