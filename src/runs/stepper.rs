//! `askgraph runs step`: goes forward and back through a run, one screen a step.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;

use askgraph_agent::{AgentError, Checkpoint, Difference, START, StoredRun};
use dialoguer::console::{Key, Term, measure_text_width, style, truncate_str};
use serde::Serialize;

use super::show;
use crate::{Outcome, output};

const KEYS: &str = "←/→ step  ↑/↓ scroll  g/G first/last  tab or c/u/e/s view  q quit";
/// The lines around the body: the title, the step, its note, the views and the keys.
const FRAME_LINES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum View {
    Changes,
    Update,
    Effects,
    State,
}

const VIEWS: [(View, &str); 4] = [
    (View::Changes, "changes"),
    (View::Update, "update"),
    (View::Effects, "effects"),
    (View::State, "state"),
];

/// Place 0 is the start, and the others follow the checkpoints.
#[derive(Clone, Copy, PartialEq)]
struct Cursor {
    place: usize,
    view: usize,
}

/// The terminal's second screen, which leaves the first as it was.
struct Screen(Term);

pub async fn run(run: &StoredRun<'_>, step: Option<&str>) -> Outcome {
    if !stdin().is_terminal() || !Term::stdout().is_term() {
        return Err("The stepper needs a terminal. Use `runs show` or `runs state` instead.".into());
    }
    run.state(step).await?;
    let checkpoints = run.checkpoints().await?;
    let place =
        checkpoints.iter().position(|it| Some(&*it.summary.step) == step).map_or(0, |at| at + 1);
    let (screen, mut cursor) = (Screen::enter()?, Cursor { place, view: 0 });
    loop {
        let checkpoint = cursor.place.checked_sub(1).map(|at| &checkpoints[at]);
        let head = heading(run, checkpoint, cursor, checkpoints.len());
        let body = body(run, checkpoint, VIEWS[cursor.view].0).await?;
        match screen.browse(&head, &output::printable(&body), cursor, checkpoints.len())? {
            Some(next) => cursor = next,
            None => return Ok(ExitCode::SUCCESS),
        }
    }
}

fn heading(
    run: &StoredRun<'_>,
    checkpoint: Option<&Checkpoint>,
    cursor: Cursor,
    last: usize,
) -> [String; 4] {
    let one_line = |text: &str| output::printable(&text.replace('\n', " "));
    let (step, note) = match checkpoint.map(|it| &it.summary) {
        Some(step) => {
            (format!("{} · {}", step.step, output::duration(step.duration_us)), &*step.note)
        }
        None => (START.to_owned(), "the state that the run began with"),
    };
    let views = VIEWS.iter().enumerate().map(|(at, (_, name))| match at == cursor.view {
        true => style(format!("[{name}]")).reverse().to_string(),
        false => format!(" {name} "),
    });
    [
        one_line(&format!("{} · {}", show::status(run.record()), run.record().title)),
        style(format!("{}/{last} {step}", cursor.place)).bold().to_string(),
        one_line(note),
        views.collect(),
    ]
}

async fn body(
    run: &StoredRun<'_>,
    checkpoint: Option<&Checkpoint>,
    view: View,
) -> Result<String, AgentError> {
    let Some(checkpoint) = checkpoint else { return Ok(pretty(&run.state(Some(START)).await?)) };
    let step = &checkpoint.summary.step;
    Ok(match view {
        View::Changes => run.changes(step).await?.iter().map(change).collect(),
        View::Update => pretty(&checkpoint.update),
        View::Effects => checkpoint.effects.iter().map(pretty).collect(),
        View::State => pretty(&run.state(Some(step)).await?),
    })
}

fn change(Difference { at, left, right }: &Difference) -> String {
    let sides = [('-', left), ('+', right)].into_iter();
    let lines = sides.filter_map(|(sign, value)| {
        Some(
            pretty(value.as_ref()?)
                .lines()
                .map(|line| format!("  {sign} {line}\n"))
                .collect::<String>(),
        )
    });
    format!("{at}\n{}", lines.collect::<String>())
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

impl Screen {
    fn enter() -> std::io::Result<Self> {
        let screen = Self(Term::stdout());
        screen.0.write_str("\x1b[?1049h\x1b[?25l")?;
        Ok(screen)
    }

    /// Scrolls through one page until a key asks for another, or for none.
    fn browse(
        &self,
        head: &[String],
        body: &str,
        at: Cursor,
        last: usize,
    ) -> std::io::Result<Option<Cursor>> {
        let body = if body.is_empty() { "(none)" } else { body };
        let (mut top, mut lines, mut wrapped_at) = (0, Vec::new(), 0);
        loop {
            let (rows, columns) = self.0.size();
            let (height, width) =
                (usize::from(rows).saturating_sub(FRAME_LINES).max(1), usize::from(columns));
            if wrapped_at != width {
                (lines, wrapped_at) =
                    (body.lines().flat_map(|line| wrap(line, width)).collect(), width);
            }
            top = top.min(lines.len().saturating_sub(height));
            let shown = &lines[top..lines.len().min(top + height)];
            let foot = format!("{KEYS}  {}/{}", top + shown.len(), lines.len());
            self.draw(head, shown, height, &foot, width)?;
            let next = match self.0.read_key_raw()? {
                Key::Char('q') | Key::Escape | Key::CtrlC => return Ok(None),
                Key::ArrowRight | Key::Enter | Key::Char('n' | 'l') => {
                    Cursor { place: last.min(at.place + 1), ..at }
                }
                Key::ArrowLeft | Key::Backspace | Key::Char('p' | 'h') => {
                    Cursor { place: at.place.saturating_sub(1), ..at }
                }
                Key::Home | Key::Char('g') => Cursor { place: 0, ..at },
                Key::End | Key::Char('G') => Cursor { place: last, ..at },
                Key::Tab => Cursor { view: (at.view + 1) % VIEWS.len(), ..at },
                Key::Char(letter @ ('c' | 'u' | 'e' | 's')) => {
                    Cursor { view: view_of(letter), ..at }
                }
                key => {
                    top = top.saturating_add_signed(scroll(key, height as isize));
                    at
                }
            };
            if next != at {
                return Ok(Some(next));
            }
        }
    }

    fn draw(
        &self,
        head: &[String],
        body: &[&str],
        height: usize,
        foot: &str,
        width: usize,
    ) -> std::io::Result<()> {
        let body = body.iter().copied().chain(std::iter::repeat("")).take(height);
        let foot = style(foot).dim().to_string();
        let lines = head.iter().map(String::as_str).chain(body).chain([&*foot]);
        let lines: Vec<_> =
            lines.map(|line| format!("\x1b[2K{}", truncate_str(line, width, "…"))).collect();
        self.0.write_str(&format!("\x1b[H{}", lines.join("\r\n")))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.0.write_str("\x1b[?25h\x1b[?1049l");
    }
}

fn view_of(letter: char) -> usize {
    VIEWS.iter().position(|(_, name)| name.starts_with(letter)).unwrap_or_default()
}

fn scroll(key: Key, page: isize) -> isize {
    match key {
        Key::ArrowDown | Key::Char('j') => 1,
        Key::ArrowUp | Key::Char('k') => -1,
        Key::PageDown | Key::Char(' ') => page,
        Key::PageUp | Key::Char('b') => -page,
        _ => 0,
    }
}

/// Cuts a line into pieces that fit, counting a Chinese character as two columns.
fn wrap(line: &str, width: usize) -> Vec<&str> {
    let (mut pieces, mut start, mut used) = (Vec::new(), 0, 0);
    for (at, character) in line.char_indices() {
        let columns = if character.is_ascii() {
            1
        } else {
            measure_text_width(&line[at..at + character.len_utf8()])
        };
        if used + columns > width && at > start {
            pieces.push(&line[start..at]);
            (start, used) = (at, 0);
        }
        used += columns;
    }
    pieces.push(&line[start..]);
    pieces
}
