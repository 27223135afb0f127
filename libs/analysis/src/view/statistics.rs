//! Tests for a trend and for outliers that noise seldom passes.

/// With fewer points, nothing could be told from chance.
pub const FEWEST_FOR_A_TREND: usize = 6;
pub const FEWEST_FOR_OUTLIERS: usize = 8;
/// How often noise may pass for a finding.
const CHANCE: f64 = 0.01;
/// The most points of a season that are compared in pairs.
const MOST_PAIRED: usize = 300;
/// The points on each side that say what level a series is at.
const NEIGHBOURS: usize = 7;
/// From here on, one outlier hardly moves what is expected of the others.
const MANY: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// In units of the series, so that gaps keep their length. `None` outside a series.
    pub step: Option<i32>,
    /// The weekday in a daily series, else 0. A point is only held against those of its season.
    pub season: usize,
    pub value: f64,
}

/// The seasonal Mann-Kendall test. It gives Sen's slope for one step, if there is a trend.
/// `rivals` is how many series are being tested.
pub fn trend(points: &[Point], rivals: usize) -> Option<f64> {
    let (mut score, mut variance) = (0.0_f64, 0.0_f64);
    for season in seasons(points) {
        score += slopes(&season).filter(|it| *it != 0.0).map(f64::signum).sum::<f64>();
        let size = season.len() as f64;
        variance += size * (size - 1.0) * (2.0 * size + 5.0) / 18.0;
    }
    let slope = slope(points);
    // Days that follow each other's lead are fewer witnesses than they seem.
    let most = (points.len() as f64 / 8.0).clamp(1.0, 6.0);
    let echo = echo(points, slope).clamp(0.0, 0.9);
    let spread = (variance * ((1.0 + echo) / (1.0 - echo)).min(most)).sqrt();
    (slope != 0.0 && score.abs() - 1.0 > spread * normal_limit(rivals)).then_some(slope)
}

/// The position of each outlier, and the value that was expected there.
///
/// One must stand out both by its difference and by its ratio. Skewed data would often do the
/// first by chance, and small values the second.
pub fn outliers(points: &[Point], rivals: usize) -> Vec<(usize, f64)> {
    let size = median(points.iter().map(|it| it.value.abs()).collect()).unwrap_or_default();
    let unit = if points.iter().all(|it| it.value.fract() == 0.0) { 1.0 } else { size * 1e-3 };
    let knee = (size / 50.0).max(unit).max(f64::MIN_POSITIVE.sqrt());
    let squeezed: Vec<_> =
        points.iter().map(|it| Point { value: (it.value / knee).asinh(), ..*it }).collect();
    let (mut found, mut is_kept) = (Vec::<(usize, f64)>::new(), vec![true; points.len()]);
    // The worst is set aside first, since it distorts what is expected of its neighbours.
    while found.len() <= points.len() / 5 {
        let kept: Vec<_> = (0..points.len()).filter(|at| is_kept[*at]).collect();
        let [plain, relative] = [points, &squeezed]
            .map(|all| residuals(&kept.iter().map(|at| all[*at]).collect::<Vec<_>>()));
        let spreads = (spread(&plain).max(unit), spread(&relative).max(unit / size.max(knee)));
        let limit = student_limit(points, rivals);
        let mut odd: Vec<_> = (kept.iter().zip(plain.iter().zip(&relative)))
            .filter(|(_, (plain, relative))| {
                plain.abs() > limit * spreads.0 && relative.abs() > 0.9 * limit * spreads.1
            })
            .map(|(at, (residual, _))| (*at, *residual))
            .collect();
        odd.sort_by(|left, right| right.1.abs().total_cmp(&left.1.abs()));
        odd.truncate(if points.len() < MANY { 1 } else { usize::MAX });
        odd.iter().for_each(|(at, _)| is_kept[*at] = false);
        found.extend(odd.iter().map(|(at, residual)| (*at, points[*at].value - residual)));
        if odd.is_empty() || points.len() >= MANY {
            break;
        }
    }
    found.sort_by_key(|(at, _)| *at);
    found
}

/// How far each point is from what the others lead one to expect.
fn residuals(points: &[Point]) -> Vec<f64> {
    if points.iter().any(|it| it.step.is_none()) {
        let middle = median(points.iter().map(|it| it.value).collect()).unwrap_or_default();
        return points.iter().map(|it| it.value - middle).collect();
    }
    let flat = without_slope(points, slope(points));
    let mut rhythm = vec![0.0; points.len()];
    if points.iter().any(|it| it.season > 0) {
        let mut seasons: [Vec<usize>; 7] = Default::default();
        points.iter().enumerate().for_each(|(at, it)| seasons[it.season].push(at));
        let even: Vec<_> = (0..flat.len()).map(|at| flat[at] - level(&flat, at)).collect();
        for members in seasons {
            let own: Vec<_> = members.iter().map(|at| even[*at]).collect();
            members.iter().enumerate().for_each(|(nth, at)| rhythm[*at] = level(&own, nth));
        }
    }
    let rest: Vec<_> = flat.iter().zip(rhythm).map(|(value, rhythm)| value - rhythm).collect();
    (0..rest.len()).map(|at| rest[at] - level(&rest, at)).collect()
}

/// The median of the nearest others.
fn level(values: &[f64], at: usize) -> f64 {
    let start = at.saturating_sub(NEIGHBOURS).min(values.len().saturating_sub(2 * NEIGHBOURS + 1));
    let near = (start..values.len().min(start + 2 * NEIGHBOURS + 1)).filter(|it| *it != at);
    median(near.map(|it| values[it]).collect()).unwrap_or(values[at])
}

/// A standard deviation that a few outliers do not move, and that ties do not make zero.
fn spread(residuals: &[f64]) -> f64 {
    let mut sizes: Vec<_> = residuals.iter().map(|it| it.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let at = |share: f64| sizes[((sizes.len() - 1) as f64 * share) as usize];
    let tail = if sizes.len() < MANY { at(0.85) / 1.44 } else { at(0.95) / 1.96 };
    (at(0.5) / 0.674).max(tail)
}

/// The size that the largest of this many normal values seldom reaches.
fn normal_limit(tries: usize) -> f64 {
    let odds = (tries as f64 / CHANCE).ln();
    (2.0 * odds - (std::f64::consts::PI * odds).ln()).sqrt()
}

/// The same, where the spread is itself known only from the points.
fn student_limit(points: &[Point], rivals: usize) -> f64 {
    let freedom = 0.7 * (points.len() as f64 - 2.0).max(1.0);
    (freedom * (normal_limit(points.len() * rivals).powi(2) / freedom).exp_m1()).sqrt()
}

fn seasons(points: &[Point]) -> impl Iterator<Item = Vec<Point>> {
    (0..7).map(move |season| {
        let own: Vec<_> = points.iter().filter(|it| it.season == season).copied().collect();
        let stride = own.len().div_ceil(MOST_PAIRED).max(1);
        own.into_iter().step_by(stride).collect()
    })
}

fn slopes(points: &[Point]) -> impl Iterator<Item = f64> {
    points.iter().enumerate().flat_map(move |(at, first)| {
        points[at + 1..].iter().filter_map(move |later| {
            Some((later.value - first.value) / f64::from(later.step? - first.step?))
        })
    })
}

fn slope(points: &[Point]) -> f64 {
    let all = seasons(points).flat_map(|season| slopes(&season).collect::<Vec<_>>());
    median(all.collect()).unwrap_or_default()
}

fn without_slope(points: &[Point], slope: f64) -> Vec<f64> {
    points.iter().map(|it| it.value - slope * f64::from(it.step.unwrap_or_default())).collect()
}

/// The correlation of each point with the next, once the slope and the rhythm are taken away.
fn echo(points: &[Point], slope: f64) -> f64 {
    let flat = without_slope(points, slope);
    let usual: [f64; 7] = std::array::from_fn(|season| {
        let own = points.iter().zip(&flat).filter(|(it, _)| it.season == season);
        median(own.map(|(_, value)| *value).collect()).unwrap_or_default()
    });
    let rest: Vec<_> =
        points.iter().zip(&flat).map(|(it, value)| value - usual[it.season]).collect();
    let together: f64 = rest.windows(2).map(|pair| pair[0] * pair[1]).sum();
    together / rest.iter().map(|it| it * it).sum::<f64>().max(f64::MIN_POSITIVE)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let (last, half) = (values.len().checked_sub(1)?, values.len() / 2);
    let mut nth = |at| *values.select_nth_unstable_by(at, f64::total_cmp).1;
    Some(f64::midpoint(nth(last / 2), nth(half)))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const ROUNDS: usize = 200;
    const WEEK: [f64; 7] = [1.0, 0.95, 0.9, 1.0, 1.2, 1.8, 1.6];

    type Noise = fn(&mut Rng, f64) -> f64;

    fn normal(random: &mut Rng) -> f64 {
        (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
    }

    fn count(random: &mut Rng, mean: f64) -> f64 {
        let arrivals =
            std::iter::successors(Some(0.0_f64), |time| Some(time - (1.0 - random.f64()).ln()));
        arrivals.take_while(|time| *time < mean).count() as f64 - 1.0
    }

    const NOISES: [(&str, Noise); 5] = [
        ("added", |random, mean| mean + 5.0 * normal(random)),
        ("multiplied", |random, mean| mean * (0.1 * normal(random)).exp()),
        ("skewed", |random, mean| mean * (0.8 * normal(random)).exp()),
        ("counted", count),
        ("rare", |random, mean| count(random, mean / 50.0)),
    ];

    fn series(random: &mut Rng, size: usize, is_daily: bool, noise: Noise) -> Vec<Point> {
        let point = |at: usize| {
            let season = if is_daily { at % 7 } else { 0 };
            Point { step: Some(at as i32), season, value: noise(random, 100.0 * WEEK[season]) }
        };
        (0..size).map(point).collect()
    }

    #[test]
    fn noise_with_a_weekly_rhythm_seldom_has_outliers_or_a_trend() {
        let (mut random, mut totals, mut worst) = (Rng::with_seed(3), [0; 3], 0);
        let shapes =
            [(8, false), (12, false), (36, false), (21, true), (31, true), (90, true), (365, true)];
        for (name, noise) in NOISES {
            for (size, is_daily) in shapes {
                let mut alarms = [0; 3];
                for _ in 0..ROUNDS {
                    let points = series(&mut random, size, is_daily, noise);
                    let unordered: Vec<_> =
                        points.iter().map(|it| Point { step: None, ..*it }).collect();
                    alarms[0] += usize::from(trend(&points, 1).is_some());
                    alarms[1] += usize::from(!outliers(&points, 1).is_empty());
                    alarms[2] += usize::from(!is_daily && !outliers(&unordered, 1).is_empty());
                }
                println!("{name}, {size} points: {alarms:?} of {ROUNDS}");
                worst = alarms.into_iter().fold(worst, usize::max);
                totals.iter_mut().zip(alarms).for_each(|(total, more)| *total += more);
            }
        }
        println!("in all: {totals:?}");
        assert!(worst * 100 <= 6 * ROUNDS);
        assert!(totals.iter().all(|it| it * 100 <= 2 * ROUNDS * NOISES.len() * shapes.len()));
    }

    #[test]
    fn a_weekday_at_the_weekends_level_and_a_slow_rise_are_found() {
        let (mut random, mut hits) = (Rng::with_seed(5), [0; 2]);
        for _ in 0..ROUNDS {
            let mut points = series(&mut random, 60, true, NOISES[0].1);
            let rising: Vec<_> = (points.iter().zip(0..))
                .map(|(it, day)| Point { value: it.value + 0.25 * f64::from(day), ..*it })
                .collect();
            hits[0] += usize::from(trend(&rising, 1).is_some_and(|it| (0.1..0.4).contains(&it)));
            let wednesday = 7 * random.usize(..8) + 2;
            points[wednesday].value += 70.0;
            hits[1] +=
                usize::from(matches!(outliers(&points, 1)[..], [(at, _)] if at == wednesday));
        }
        println!("{hits:?} of {ROUNDS}");
        assert!(hits.iter().all(|it| it * 100 >= 95 * ROUNDS));
    }
}
