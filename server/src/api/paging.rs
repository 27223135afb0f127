//! `?limit&before`, which every list that can grow takes.

const USUAL_PAGE: u32 = 50;
const LARGEST_PAGE: u32 = 1_000;
const LARGEST_OPENED_PAGE: u32 = 200;

pub fn page_size(limit: Option<u32>) -> u32 {
    limit.unwrap_or(USUAL_PAGE).clamp(1, LARGEST_PAGE)
}

/// For a list that has to open each of its runs.
pub fn opened_page_size(limit: Option<u32>) -> u32 {
    page_size(limit).min(LARGEST_OPENED_PAGE)
}

/// The last items below `before`, in rising order, and the `before` of the page ahead of them.
pub fn newest<T, K: Ord>(
    mut items: Vec<T>,
    key: impl Fn(&T) -> K,
    before: Option<K>,
    limit: Option<u32>,
) -> (Vec<T>, Option<K>) {
    items.retain(|item| before.as_ref().is_none_or(|before| key(item) < *before));
    items.sort_by_key(&key);
    let size = page_size(limit.or(Some(LARGEST_PAGE))) as usize;
    let page = items.split_off(items.len().saturating_sub(size));
    let next = page.first().filter(|_| !items.is_empty()).map(key);
    (page, next)
}
