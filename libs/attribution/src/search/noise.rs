//! How much cells move by chance, learnt from how they differ from their neighbours.

use super::cells::Move;

/// A relative move's variance falls with this power of the cell's size: not at all where noise
/// is a percentage, and in proportion where it comes from counting.
const POWERS: [f64; 3] = [0.0, 0.5, 1.0];
/// Cells that agree exactly still differ by rounding.
const LEAST_SCATTER: f64 = 1e-12;

pub struct Noise {
    power: f64,
    variance: f64,
    /// The degrees of freedom.
    pub freedom: f64,
}

impl Noise {
    /// From the scatter within each group, under the likeliest power. `None` for too few cells.
    pub fn within(groups: &[&[Move]]) -> Option<Self> {
        // Cells that all vanished agree exactly, however noisy the data is.
        let is_telling = |group: &&&[Move]| {
            group.iter().any(|it| !it.is_all() || it.relative() != group[0].relative())
        };
        let groups = groups.iter().filter(is_telling);
        let freedom = groups.clone().map(|group| group.len() - 1).sum::<usize>() as f64;
        let fit = |power: f64| {
            let (mut scatter, mut likelihood) = (0.0_f64, 0.0_f64);
            for group in groups.clone() {
                let weighed: Vec<_> =
                    group.iter().map(|it| (it.size.powf(power), it.relative())).collect();
                let total: f64 = weighed.iter().map(|(weight, _)| weight).sum();
                let mean = weighed.iter().map(|(weight, it)| weight * it).sum::<f64>() / total;
                for (weight, relative) in weighed {
                    scatter += weight * ((relative - mean).powi(2) + LEAST_SCATTER);
                    likelihood += weight.ln();
                }
                likelihood -= total.ln();
            }
            let noise = Self { power, variance: scatter / freedom, freedom };
            (likelihood - freedom * scatter.ln(), noise)
        };
        let fits = POWERS.into_iter().filter(|_| freedom >= 2.0).map(fit);
        fits.max_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, noise)| noise)
    }

    /// Student's t for how much further one group moved than another.
    pub fn apart(&self, one: &[Move], other: &[Move]) -> f64 {
        let [(one, own), (other, others)] = [one, other].map(|group| {
            let sum: Move = group.iter().sum();
            let spread: f64 = group.iter().map(|it| it.size.powf(2.0 - self.power)).sum();
            (sum.relative(), self.variance * spread / sum.size.powi(2))
        });
        (one - other) / (own + others).sqrt()
    }

    /// Minus the logarithm of the chance of so large a t, by Wallace's approximation.
    pub fn surprise(&self, t: f64) -> f64 {
        let squared = (self.freedom - 0.5) * (t.max(0.0).powi(2) / self.freedom).ln_1p();
        squared / 2.0 + (2.5 * squared.sqrt()).max(2.0).ln()
    }
}
