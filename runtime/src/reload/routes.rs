//! Moves one frame onto the new code of its function, or says why it cannot be moved.
//!
//! A resume point is found again by its callee's text and its order among the function's calls, and a
//! register by its variable's name. A temporary goes by the expression that made it.

use super::Matching;
use super::align::align;
use crate::heap::Value;
use crate::image::{FirstValue, FunctionId, FunctionKind, FunctionOutline, Holder, LayoutId, Pc, Point, Reg, Role};
use crate::threads::Frame;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// For each function and position, how its frames move. Threads wait in crowds.
#[derive(Default)]
pub struct Routes {
    known: RefCell<FxHashMap<Standing, Result<Route, String>>>,
    /// Makes an unchanged function's frames go the way of an edited one's, so that tests meet that.
    takes_long_way: bool,
}

/// A function, a position in it, and whether the call there has begun.
type Standing = (FunctionId, Pc, bool);

/// A function of the new program, the call in it that a frame would stand in, and the local's register.
pub type NewLocal = (FunctionId, Pc, Reg);

struct Route {
    pc: Pc,
    /// One for each register.
    sources: Vec<Source>,
}

#[derive(Clone, Default)]
struct Source {
    from: Option<Reg>,
    /// Specialised code may have dropped it, and left null.
    is_doubtful: bool,
    first: Option<FirstValue>,
    layout: Option<LayoutId>,
    /// Without a value it is null, as when the call began.
    starts_null: bool,
    /// It is a local that never had a value in this frame, unless it has one now.
    may_be_new: bool,
    /// Why the frame cannot do without it.
    need: Option<String>,
}

/// Where a moved frame's register gets its value.
#[derive(Clone, Copy)]
pub enum Supply {
    Old(Value),
    First(FirstValue),
    /// Nothing will read it. It is left unset, so that a later edit knows that it has no value.
    Nothing,
}

pub enum Move {
    /// Each register comes with the cell or the captures that it must hold.
    To { function: FunctionId, pc: Pc, registers: Vec<(Supply, Option<LayoutId>)> },
    /// The frame would only pass a result on, so the thread can do without it.
    Dropped,
    /// With the reason.
    Stuck(String),
}

impl Matching<'_> {
    pub fn take_long_way(&mut self) {
        self.routes = Routes { takes_long_way: true, ..Routes::default() };
    }

    /// `registers` are those of the frame.
    pub(super) fn move_frame(&self, frame: Frame, registers: &[Value]) -> Move {
        let old = self.old.function(frame.function);
        let point = old.point_at(frame.pc, frame.in_call).map(|point| &old.points[point]);
        let moved = match (self.function(frame.function), self.lacking_capture(frame.function)) {
            (Some(function), _) if frame.pc == Pc(0) => self.enter(old, function, registers),
            (Some(function), _) => self.follow(frame, function, registers),
            (None, Some(name)) => Err(format!("the function did not capture '{name}'")),
            (None, None) => Err("the function is gone".to_owned()),
        };
        let is_made_up = matches!(old.kind, FunctionKind::Builtin | FunctionKind::ThreadStart);
        match moved {
            Ok(moved) => moved,
            Err(_) if is_made_up && point.is_some_and(|point| point.is_last) => Move::Dropped,
            Err(why) => Move::Stuck(why),
        }
    }

    /// A call that has not begun has only its arguments.
    fn enter(&self, old: &FunctionOutline, function: FunctionId, given: &[Value]) -> Result<Move, String> {
        let new = self.new.function(function);
        let count = given.iter().rposition(|argument| !argument.is_unset()).unwrap_or(0) as u32;
        if !(new.required..=new.parameters).contains(&count) {
            return Err("the function takes other arguments now".to_owned());
        }
        // Specialised code does not pass on what its callee never reads.
        let is_lost = |register: Reg| {
            let is_dropped =
                given.get(register.index()).is_some_and(|value| value.is_null()) && !old.reads_at_entry(register);
            is_dropped && new.reads_at_entry(register) && (register != Reg(0) || needs_own_context(new))
        };
        if (0..=new.parameters).map(Reg).any(is_lost) {
            return Err("it has no value for an argument".to_owned());
        }
        let supply = |register| (given.get(register).map_or(Supply::Nothing, |value| Supply::Old(*value)), None);
        Ok(Move::To { function, pc: Pc(0), registers: (0..=new.parameters as usize).map(supply).collect() })
    }

    fn follow(&self, frame: Frame, function: FunctionId, held: &[Value]) -> Result<Move, String> {
        let mut known = self.routes.known.borrow_mut();
        let route = known
            .entry((frame.function, frame.pc, frame.in_call))
            .or_insert_with(|| self.plan_route(self.old.function(frame.function), self.new.function(function), frame));
        let route = route.as_ref().map_err(String::clone)?;
        let supply = |source: &Source| {
            let old = source.from.and_then(|register| held.get(register.index()));
            let old = old.filter(|value| !(source.is_doubtful && value.is_null()));
            let supply = match (old, source.first, &source.need) {
                (Some(value), None, None) => Supply::Old(*value),
                (Some(value), ..) if !value.is_unset() => Supply::Old(*value),
                (_, Some(first), _) => Supply::First(first),
                (_, None, _) if source.starts_null => Supply::Old(Value::NULL),
                (_, None, Some(need)) => return Err(need.clone()),
                (_, None, None) => Supply::Nothing,
            };
            Ok((supply, source.layout))
        };
        Ok(Move::To { function, pc: route.pc, registers: route.sources.iter().map(supply).collect::<Result<_, _>>()? })
    }

    /// The new locals that keep a frame from moving. `move_frame` has been asked about it.
    pub(super) fn new_locals(&self, frame: Frame, held: &[Value]) -> Vec<NewLocal> {
        let known = self.routes.known.borrow();
        let (Some(function), Some(Ok(route))) =
            (self.function(frame.function), known.get(&(frame.function, frame.pc, frame.in_call)))
        else {
            return Vec::new();
        };
        let is_lacking = |source: &Source| {
            let has_value = source.from.and_then(|from| held.get(from.index())).is_some_and(|value| !value.is_unset());
            source.may_be_new && source.need.is_some() && source.first.is_none() && !has_value
        };
        let lacking = (0..route.sources.len()).filter(|register| is_lacking(&route.sources[*register]));
        lacking.map(|register| (function, route.pc, Reg::new(register))).collect()
    }

    /// Where the same operation is in the function's new code, as near as can be told. It is for call traces.
    pub(super) fn place(&self, function: FunctionId, pc: Pc) -> Option<(FunctionId, Pc)> {
        let id = self.function(function)?;
        let (old, new) = (self.old.function(function), self.new.function(id));
        let moved = || Some(new.points[pair_points(old, new)[old.point_at(pc, true)?]?].pc);
        Some((id, if old.digest == new.digest { pc } else { moved().unwrap_or(Pc(0)) }))
    }

    fn plan_route(&self, old: &FunctionOutline, new: &FunctionOutline, frame: Frame) -> Result<Route, String> {
        let at = old.point_at(frame.pc, frame.in_call);
        if old.digest == new.digest && !(self.routes.takes_long_way && at.is_some()) {
            return Ok(same_route(new, frame, at.map(|at| &old.points[at])));
        }
        let at = at.ok_or("it is paused between two resume points")?;
        let from = &old.points[at];
        let to = pair_points(old, new)[at].map(|to| &new.points[to]).ok_or_else(|| match from.is_call() {
            true => format!("its call of {} is gone", from.callee),
            false => "its loop is gone".to_owned(),
        })?;
        let (ours, theirs) = (holders(old, from), holders(new, to));
        let mut sources = vec![Source { starts_null: true, ..Source::default() }; to.depth as usize];
        let need = (to.is_live(Reg(0)) && needs_own_context(new)).then(|| "it has no value for 'self'".to_owned());
        sources[0] =
            Source { from: Some(Reg(0)), is_doubtful: true, starts_null: need.is_none(), need, ..Source::default() };
        let pairs = align(theirs.len(), ours.len(), &|new, old| holder_likeness(ours[old], theirs[new]));
        for (holder, pair) in theirs.iter().zip(pairs) {
            let is_renewed = holder.role == Role::Constant && holder.first.is_some();
            let before = pair.map(|old| ours[old]).filter(|old| !is_renewed || old.origin == holder.origin);
            // A variable's first value will not do for one that has been assigned since.
            let first = holder.first.filter(|_| before.is_none_or(|old| !old.is_assigned));
            let source = &mut sources[holder.register.index()];
            *source =
                Source { first, layout: holder.layout, ..before.map(|old| source_of(old, from)).unwrap_or_default() };
            source.starts_null = holder.role == Role::Guard;
            let may_be_unset = holder.name.is_empty() && holder.role == Role::Parameter && before.is_some();
            let is_local = holder.is_variable() && holder.role != Role::Parameter && holder.register.0 < u64::BITS;
            source.may_be_new = is_local && to.is_call() && (before.is_none() || !source.is_doubtful);
            let is_provided = may_be_unset || source.may_be_new && to.computes(holder.register);
            source.need = (to.is_live(holder.register) && !is_provided).then(|| match holder.is_variable() {
                true => format!("it has no value for '{}'", holder.name),
                false => "what is around its resume point has changed".to_owned(),
            });
        }
        Ok(Route { pc: to.pc, sources })
    }
}

/// A constructor's is a state, and one can be found for it.
fn needs_own_context(function: &FunctionOutline) -> bool {
    function.kind != FunctionKind::Constructor
}

/// Every register stays where it is.
fn same_route(function: &FunctionOutline, frame: Frame, point: Option<&Point>) -> Route {
    let same = |register| Source { from: Some(Reg(register)), ..Source::default() };
    let mut sources: Vec<Source> = (0..frame.depth).map(same).collect();
    for holder in function.holders_at(frame.pc) {
        if let Some(source) = sources.get_mut(holder.register.index()) {
            let own = point.map_or(source.clone(), |point| source_of(holder, point));
            *source = Source { layout: holder.layout, ..own };
        }
    }
    Route { pc: frame.pc, sources }
}

/// A register that is not read again may be null, or hold what it did earlier. For a parameter that is never assigned, that is right.
fn source_of(holder: &Holder, point: &Point) -> Source {
    let is_sure = point.is_live(holder.register) || point.keeps_variables && holder.is_variable();
    let is_steady = holder.role == Role::Parameter && !holder.is_assigned && holder.first.is_none();
    Source { from: (is_sure || is_steady).then_some(holder.register), is_doubtful: !is_sure, ..Source::default() }
}

fn pair_points(old: &FunctionOutline, new: &FunctionOutline) -> Vec<Option<usize>> {
    if old.digest == new.digest && old.points.len() == new.points.len() {
        return (0..old.points.len()).map(Some).collect();
    }
    align(old.points.len(), new.points.len(), &|a, b| match (&old.points[a], &new.points[b]) {
        (a, b) if a.callee != b.callee || a.cleanups != b.cleanups => 0,
        (a, b) => 10 + 4 * u32::from(a.loops == b.loops) + 3 * u32::from(a.detail == b.detail),
    })
}

/// In the order of their registers, and without the temporaries that are finished with.
fn holders<'f>(function: &'f FunctionOutline, point: &Point) -> Vec<&'f Holder> {
    let matters = |holder: &&Holder| {
        (1..point.depth).contains(&holder.register.0) && (!holder.name.is_empty() || point.is_live(holder.register))
    };
    let mut found: Vec<&Holder> = Vec::new();
    for holder in function.holders_at(point.pc).filter(matters) {
        found.insert(found.partition_point(|other| other.register < holder.register), holder);
    }
    found
}

/// One with another name but the same origin has been renamed, unless it could as well be new.
fn holder_likeness(old: &Holder, new: &Holder) -> u32 {
    let has_same_origin = old.origin == new.origin;
    if !new.name.is_empty() && old.name == new.name {
        return 100 + u32::from(has_same_origin);
    }
    (has_same_origin && old.is_variable() == new.is_variable() && !(new.is_variable() && new.first.is_some())).into()
}
