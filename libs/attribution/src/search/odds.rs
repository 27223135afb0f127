//! Weighs rival candidates against the same finest cells, so that a wider and a narrower one compete.

use super::Search;
use super::candidates::Candidate;
use super::cells::Move;

const MOST_WEIGHED: usize = 32;
/// With fewer cells, little can be learnt about their noise.
const LEAST_CELLS: usize = 12;
/// A relative move varies as `1 / size + floor`: by counting, and by a percentage that no size evens
/// out. These floors are for a median size of 1.
const FLOORS: [f64; 8] = [0.0, 0.001, 0.004, 0.016, 0.06, 0.25, 1.0, 16.0];
/// Cells that agree exactly still differ by rounding.
const LEAST_SCATTER: f64 = 1e-12;
/// Of two slices with the same rows, the one with fewer conditions wins.
const PER_CONDITION: f64 = 0.25;

/// Weighted sums of some cells' relative moves: of 1, of the move and of its square.
type Sums = [f64; 3];

impl Search<'_> {
    /// The leading candidates in the order of their odds, and of how much of the change they hold.
    /// Cells that are mostly new or vanished, as single orders are, leave the order as it was.
    pub(super) fn weighed(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        let cells = self.leaves.iter().map(|leaf| (*leaf, self.lens.moved(leaf.parts)));
        let (leaves, moves): (Vec<_>, Vec<_>) = cells.filter(|(_, it)| it.size > 0.0).unzip();
        let lasting: Move = moves.iter().filter(|it| !it.is_all()).sum();
        if moves.len() < LEAST_CELLS || lasting.size < moves.iter().sum::<Move>().size / 2.0 {
            return candidates;
        }
        let mut sizes: Vec<_> = moves.iter().map(|it| it.size).collect();
        let median = *sizes.select_nth_unstable_by(moves.len() / 2, f64::total_cmp).1;
        let models = FLOORS.map(|floor| Model::new(&moves, median, floor));
        let alike = pooled(models.iter().map(|it| it.likelihood(&[it.whole])));
        // Cells of several dimensions can be picked to fit anything. Later passes find true ones.
        candidates.retain(Candidate::is_plain);
        candidates.truncate(MOST_WEIGHED);
        for candidate in &mut candidates {
            let is_inside = |at: &usize| candidate.slices.iter().any(|it| leaves[*at].meets(it));
            let inside: Vec<_> = (0..leaves.len()).filter(is_inside).collect();
            let odds = pooled(models.iter().map(|it| it.apart(&inside))) - alike;
            let share: f64 = candidate.slices.iter().map(|it| self.share(&self.parts(it))).sum();
            let conditions = (candidate.dimensions.len() * candidate.slices.len()) as f64;
            let lead = odds - PER_CONDITION * conditions;
            candidate.score = lead.min(lead * share.min(1.0));
            candidate.odds = Some(odds);
        }
        candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
        candidates
    }
}

/// The cells under one floor.
struct Model {
    cells: Vec<Sums>,
    whole: Sums,
    log_weights: f64,
}

impl Model {
    fn new(moves: &[Move], median: f64, floor: f64) -> Self {
        let sums = |it: &Move| {
            [0, 1, 2].map(|power| it.relative().powi(power) / (median / it.size + floor))
        };
        let cells: Vec<_> = moves.iter().map(sums).collect();
        let log_weights = cells.iter().map(|it| it[0].ln()).sum();
        Self { whole: total(cells.iter()), log_weights, cells }
    }

    fn apart(&self, inside: &[usize]) -> f64 {
        if inside.is_empty() || inside.len() == self.cells.len() {
            return self.likelihood(&[self.whole]);
        }
        let own = total(inside.iter().map(|at| &self.cells[*at]));
        self.likelihood(&[own, [0, 1, 2].map(|at| self.whole[at] - own[at])])
    }

    /// The logarithm of the cells' chance, if each group has one move and all have one noise.
    fn likelihood(&self, groups: &[Sums]) -> f64 {
        let freedom = (self.cells.len() - groups.len()) as f64;
        let scatter: f64 =
            groups.iter().map(|[weight, sum, squares]| squares - sum * sum / weight).sum();
        let variance = scatter.max(LEAST_SCATTER * self.whole[0]) / freedom;
        let for_means: f64 = groups.iter().map(|it| it[0].ln()).sum();
        (self.log_weights - for_means - freedom * variance.ln()) / 2.0
    }
}

fn total<'a>(cells: impl Iterator<Item = &'a Sums>) -> Sums {
    cells.fold([0.0; 3], |sum, it| [0, 1, 2].map(|at| sum[at] + it[at]))
}

/// The logarithm of a sum, from those of its terms.
fn pooled(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let most = terms.clone().fold(f64::MIN, f64::max);
    most + terms.map(|it| (it - most).exp()).sum::<f64>().ln()
}
