//! Finds the causes in the whole, and then those within each cause.

use askgraph_semantic::project::FieldId;

use crate::search::{self, Conditions, Leaf, Parts};
use crate::sheets::Sheets;
use crate::survey::{Cube, Survey, dimensions, survey};
use crate::{Slice, Stop};

const DEEPEST: usize = 2;
/// A part that holds this much of a slice's change is the cause in its place.
const NEARLY_ALL: f64 = 0.9;

#[derive(Default)]
pub struct Found {
    pub suspects: Vec<Suspect>,
    /// The explanations that came next, best first.
    pub alternatives: Vec<Vec<Slice>>,
    pub examined: Vec<FieldId>,
    pub skipped: Vec<FieldId>,
}

pub struct Suspect {
    pub slice: Slice,
    /// What stands out within it. Each has its conditions and more.
    pub within: Vec<Suspect>,
}

pub fn causes(sheets: &Sheets) -> Result<Found, Stop> {
    let (is_ratio, whole) = (sheets.shape.is_ratio(), Slice::new());
    let Survey { cube, examined, skipped } = survey(sheets, &dimensions(sheets)?, &whole)?;
    let leaves: Vec<_> = cube.leaves.iter().collect();
    let outcome = search::causes(&leaves, is_ratio);
    let mut suspects = descend(&cube, &leaves, &outcome.causes, &whole, is_ratio, DEEPEST);
    if let Some(strongest) = suspects.first_mut().filter(|_| cube.fields.len() < examined.len()) {
        look_again(strongest, &cube, &examined, sheets)?;
    }
    let slices = |it: &Vec<Conditions>| it.iter().map(|it| cube.slice(it, &whole)).collect();
    let alternatives = outcome.alternatives.iter().map(slices).collect();
    Ok(Found { suspects, alternatives, examined, skipped })
}

fn descend(
    cube: &Cube,
    leaves: &[&Leaf],
    causes: &[Conditions],
    parent: &Slice,
    is_ratio: bool,
    depth: usize,
) -> Vec<Suspect> {
    let suspect = |cause: &Conditions| {
        let slice = cube.slice(cause, parent);
        let inside: Vec<_> = leaves.iter().copied().filter(|leaf| leaf.meets(cause)).collect();
        let causes = if depth > 0 { search::causes(&inside, is_ratio).causes } else { Vec::new() };
        let within = descend(cube, &inside, &causes, &slice, is_ratio, depth.saturating_sub(1));
        Suspect { slice, within }
    };
    causes.iter().map(suspect).collect()
}

/// A slice has fewer rows than the whole, so the dimensions that had no room may fit now.
fn look_again(
    suspect: &mut Suspect,
    first: &Cube,
    examined: &[FieldId],
    sheets: &Sheets,
) -> Result<(), Stop> {
    let (is_ratio, slice) = (sheets.shape.is_ratio(), &suspect.slice);
    let is_open = |field: &&FieldId| slice.iter().all(|(own, _)| own != *field);
    let open: Vec<_> = examined.iter().filter(is_open).cloned().collect();
    let cube = survey(sheets, &open, slice)?.cube;
    let leaves: Vec<_> = cube.leaves.iter().collect();
    let causes = search::causes(&leaves, is_ratio).causes;
    suspect.within = descend(&cube, &leaves, &causes, slice, is_ratio, DEEPEST - 1);
    if let [only] = &causes[..] {
        let sum = |it: &Conditions| -> Parts {
            leaves.iter().filter(|leaf| leaf.meets(it)).map(|leaf| leaf.parts).sum()
        };
        let is_new = only.iter().any(|(field, _)| !first.fields.contains(&cube.fields[*field]));
        if is_new && sum(only).share(&sum(&Conditions::new()), is_ratio) >= NEARLY_ALL {
            *suspect = suspect.within.remove(0);
        }
    }
    Ok(())
}

impl Cube {
    fn slice(&self, conditions: &Conditions, parent: &Slice) -> Slice {
        let own = conditions.iter().map(|(field, code)| {
            (self.fields[*field].clone(), self.values[*field][*code as usize].clone())
        });
        parent.iter().cloned().chain(own).collect()
    }
}
