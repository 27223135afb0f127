// Modules run after the first paint, which would flash the other theme.
document.documentElement.dataset.theme = localStorage.getItem('askgraph.theme') ?? 'system';
