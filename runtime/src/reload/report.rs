//! What a reload, or the load of an older save, could not move onto the new code.

use super::carry::Carrier;
use crate::error::Place;
use crate::image::{FunctionId, FunctionKind, LayoutId, LayoutKind, Outline, TypeId, UnitId};
use crate::threads::Frame;
use std::fmt::{self, Display, Formatter};

/// What could not be moved onto a script's new code. Printing it gives one line for each note.
#[derive(Clone, Debug, Default)]
pub struct ReloadReport {
    threads: Vec<ReloadNote>,
    functions: Vec<ReloadNote>,
    values: Vec<ReloadNote>,
}

/// One entry of a [`ReloadReport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReloadNote {
    /// The function, class, field or variable that it is about.
    pub name: String,
    /// For a thread or a function, its place in the old text.
    pub place: Option<Place>,
    /// What became of it, and why.
    pub message: String,
    /// How many threads, references or objects it stands for.
    pub count: usize,
}

impl ReloadReport {
    /// Whether everything is on the new code, and has kept its value.
    pub fn is_clean(&self) -> bool {
        self.notes().next().is_none()
    }

    /// The threads that could not be moved. After a reload they finish on their old code; a save's are stopped.
    pub fn threads(&self) -> &[ReloadNote] {
        &self.threads
    }

    /// The function values that have no new code. After a reload they keep their old; a save's are an error to call.
    pub fn functions(&self) -> &[ReloadNote] {
        &self.functions
    }

    /// The values that no longer fit their type, and the objects whose class or script is gone.
    pub fn values(&self) -> &[ReloadNote] {
        &self.values
    }

    pub(crate) fn note_lost_jobs(&mut self, count: usize) {
        let name = "a parallel call".to_owned();
        let message = format!("{name} is stopped: its script was edited while it was under way");
        self.threads.extend((count > 0).then_some(ReloadNote { name, place: None, message, count }));
    }

    /// Every note: of threads, then functions, then values.
    pub fn notes(&self) -> impl Iterator<Item = &ReloadNote> {
        self.threads.iter().chain(&self.functions).chain(&self.values)
    }
}

impl Display for ReloadNote {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(out, "{place}: "))?;
        out.write_str(&self.message)?;
        if self.count > 1 { write!(out, " ({} times)", self.count) } else { Ok(()) }
    }
}

impl Display for ReloadReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.notes()
            .enumerate()
            .try_for_each(|(index, note)| write!(out, "{}{note}", if index > 0 { "\n" } else { "" }))
    }
}

fn add(notes: &mut Vec<ReloadNote>, name: &str, place: Option<Place>, message: String) {
    match notes.iter_mut().rfind(|note| note.place == place && note.message == message) {
        Some(note) => note.count += 1,
        None => notes.push(ReloadNote { name: name.to_owned(), place, message, count: 1 }),
    }
}

fn place(outline: &Outline, unit: Option<UnitId>, line: u32) -> Option<Place> {
    unit.filter(|_| line > 0).map(|unit| Place::new(outline.units[unit.index()].path.clone(), line, None))
}

/// As a sentence names it.
fn title(outline: &Outline, id: FunctionId) -> String {
    let function = outline.function(id);
    let outer = std::iter::successors(function.parent, |inner| outline.function(*inner).parent).take(256).last();
    match (function.kind, outer.filter(|outer| outline.function(*outer).parent.is_none())) {
        (FunctionKind::TopLevel, _) => "the top level".to_owned(),
        (FunctionKind::Lambda, Some(outer)) => format!("a closure in {}", title(outline, outer)),
        (FunctionKind::Lambda, None) => "a closure".to_owned(),
        (FunctionKind::ThreadStart, _) => "an async call".to_owned(),
        _ => function.name.clone(),
    }
}

impl Carrier<'_> {
    /// A unit that the project no longer names runs on as it was, which is no news.
    fn is_news(&self, unit: Option<UnitId>, is_kept: bool) -> bool {
        !is_kept || unit.is_some_and(|unit| self.matching.unit(unit).is_some())
    }

    pub(super) fn note_stuck_thread(&mut self, frame: Frame, why: &str, is_kept: bool) {
        let (old, function) = (self.matching.old, self.matching.old.function(frame.function));
        let line = function.point_at(frame.pc, frame.in_call).map_or(function.line, |at| function.points[at].line);
        let (name, fate) =
            (title(old, frame.function), if is_kept { "finishes on its old code" } else { "is stopped" });
        if self.is_news(function.unit, is_kept) {
            let message = format!("a thread in {name} {fate}: {why}");
            add(&mut self.carried.report.threads, &name, place(old, function.unit, line), message);
        }
    }

    pub(super) fn note_lost_function(&mut self, id: FunctionId, is_kept: bool) {
        let (old, function) = (self.matching.old, self.matching.old.function(id));
        let is_made_up = matches!(function.kind, FunctionKind::Builtin | FunctionKind::ThreadStart);
        if self.is_news(function.unit, is_kept) && !(is_kept && is_made_up) {
            let (name, fate) = (title(old, id), if is_kept { "keeps its old code" } else { "is an error to call" });
            let message = match self.matching.lacking_capture(id) {
                Some(variable) => format!("{name} {fate}: it did not capture '{variable}'"),
                None => format!("{name} {fate}: it is gone from the script"),
            };
            add(&mut self.carried.report.functions, &name, place(old, function.unit, function.line), message);
        }
    }

    pub(super) fn note_lost_layout(&mut self, id: LayoutId, is_kept: bool) {
        let layout = self.matching.old.layout(id);
        let message = match (layout.kind, is_kept) {
            _ if !self.is_news(layout.unit, is_kept) => return,
            (LayoutKind::Instance, true) => {
                format!("an instance keeps its old code: the class {} is gone", layout.name)
            }
            (LayoutKind::Instance, false) => format!("an instance becomes a map: the class {} is gone", layout.name),
            (LayoutKind::State, _) => format!("the script {} is gone, with its variables", layout.name),
            _ => return,
        };
        add(&mut self.carried.report.values, &layout.name, None, message);
    }

    pub(super) fn note_misfit(&mut self, id: LayoutId, slot: usize, rule: TypeId) {
        let (layout, wanted) = (self.new.layout(id), &self.world.image.tables.types[rule.index()].name);
        let field = &layout.fields[slot];
        let fate = if field.first.is_some() { "takes its first value" } else { "is not set" };
        let message = format!("'{}' {fate}: what it held does not have the type {wanted}", field.name);
        add(&mut self.carried.report.values, &field.name, place(self.new, layout.unit, field.line), message);
    }
}
