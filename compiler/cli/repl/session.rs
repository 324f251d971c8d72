//! Runs inputs in one world, by reloading one script. So a function or a class that is declared again
//! changes for all that uses it, as it would in a running game.

use super::script::{self, Item, NAME, Part, Script};
use crate::cli::reports;
use crate::cog::syntax::tree::{ExpressionKind, Statement, StatementKind, Variable};
use crate::diagnostic::Diagnostic;
use crate::project::Files;
use crate::source::{Source, Sources, Span};
use cog_runtime::declarations::Declarations;
use cog_runtime::runner::say;
use cog_runtime::{Engine, Error, ErrorKind, LogLevel, LogLine, Status, Storage, Value, abi};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// With a number after it, names the function that runs a statement. Each is new, so that no closure is taken for another.
const RUNNER: &str = "__input";
/// Likewise a variable that holds a declaration's value, which a reload must not work out again.
const HOLDER: &str = "__value";
const FRAME_SECONDS: f64 = 1.0 / 60.0;

#[derive(Default)]
struct Flags {
    has_failed: AtomicBool,
    is_interrupted: AtomicBool,
    is_output_closed: AtomicBool,
    /// The next warning is a reload's listing of those that have been shown.
    skips_warning: AtomicBool,
}

pub struct Session {
    script: cog_runtime::Script,
    developer: bool,
    transcript: Source,
    /// Where the newest input starts in it.
    input_start: u32,
    items: Vec<Item>,
    names_made: u32,
    flags: Arc<Flags>,
}

/// The reason has been shown.
struct Failed;

impl Flags {
    fn print(&self, line: &str) {
        self.is_output_closed.fetch_or(writeln!(std::io::stdout(), "{line}").is_err(), Relaxed);
    }

    fn report(&self, error: impl std::fmt::Display) -> Failed {
        let text = error.to_string();
        let mut pieces = text.split(RUNNER);
        let first = pieces.next().unwrap_or_default();
        let rest = pieces.flat_map(|piece| ["the top level", piece.trim_start_matches(|it: char| it.is_ascii_digit())]);
        say(&format!("error: {first}{}", rest.collect::<String>()));
        self.has_failed.store(true, Relaxed);
        Failed
    }

    fn log(&self, line: &LogLine) {
        match (line.level, &line.error) {
            (_, Some(error)) => _ = self.report(error),
            (LogLevel::Info, _) => self.print(&line.text),
            (LogLevel::Warning, _) if self.skips_warning.swap(false, Relaxed) => {}
            (LogLevel::Warning, _) => say(&format!("[warn] {}", line.text)),
            _ => say(&format!("[error] {}", line.text)),
        }
    }
}

fn added(text: impl Into<String>) -> Part {
    Part::Added(text.into())
}

/// The name under which it stays in the script, if it declares something that needs no running.
fn declared_name(statement: &Statement) -> Option<String> {
    Some(match &statement.kind {
        StatementKind::Function(name, _) | StatementKind::Enum(name, _) => name.text.to_string(),
        StatementKind::Class(class) => class.name.text.to_string(),
        StatementKind::Use { path, alias } => alias.as_ref().or(path.parts.last())?.text.to_string(),
        StatementKind::Import(path) => format!("import {}", path.dotted()),
        _ => return None,
    })
}

impl Session {
    pub fn new(developer: bool, root: Option<PathBuf>) -> Result<Session, Error> {
        let (engine, flags) = (Engine::new(), Arc::new(Flags::default()));
        let shared = Arc::clone(&flags);
        engine.on_log(move |line| shared.log(line));
        engine.set_developer(developer);
        engine.world().set_storage(Storage::in_memory());
        root.into_iter().try_for_each(|root| engine.world().grant_folder(root))?;
        let (script, transcript) = (engine.load_source(NAME, "")?, Source::new(NAME.to_owned(), String::new()));
        Ok(Session { script, developer, transcript, input_start: 0, items: Vec::new(), names_made: 0, flags })
    }

    pub fn has_failed(&self) -> bool {
        self.flags.has_failed.load(Relaxed)
    }

    pub fn interrupter(&self) -> impl Fn() + Send + 'static {
        let (interrupter, flags) = (self.script.world().interrupter(), Arc::clone(&self.flags));
        move || {
            flags.is_interrupted.store(true, Relaxed);
            interrupter.interrupt();
        }
    }

    /// Runs its statements in order, until one fails. Gives an exit status if the session is over.
    pub fn enter(&mut self, input: &str) -> Option<u8> {
        self.flags.is_interrupted.store(false, Relaxed);
        self.input_start = self.transcript.text.len() as u32;
        self.transcript = Source::new(NAME.to_owned(), format!("{}{input}\n", self.transcript.text));
        let _ = self.run_input(input);
        self.script.world().quit_status().or(self.flags.is_output_closed.load(Relaxed).then_some(0))
    }

    fn run_input(&mut self, input: &str) -> Result<(), Failed> {
        let start = self.input_start;
        if script::is_map(input) {
            let end = start + input.len() as u32;
            let map = Span { start: end - input.trim_start().len() as u32, end };
            return self.run(Vec::new(), start, vec![added("{ return "), Part::Typed(map), added("\n}")]);
        }
        // The padding makes its places those of the transcript.
        let (statements, mistakes) = script::parse(" ".repeat(start as usize) + input);
        if !mistakes.is_empty() {
            let mut sources = Sources::default();
            sources.add(Source::new(NAME.to_owned(), self.transcript.text.clone()));
            return self.show(&sources, &mistakes);
        }
        self.run_statements(&statements)
    }

    fn show(&self, sources: &Sources, diagnostics: &[Diagnostic]) -> Result<(), Failed> {
        reports::print(sources, diagnostics);
        let has_mistakes = diagnostics.iter().any(Diagnostic::is_error);
        self.flags.has_failed.fetch_or(has_mistakes, Relaxed);
        if has_mistakes { Err(Failed) } else { Ok(()) }
    }

    fn run_statements(&mut self, statements: &[Statement]) -> Result<(), Failed> {
        // Declarations that follow each other can use each other.
        for group in statements.chunk_by(|a, b| declared_name(a).and(declared_name(b)).is_some()) {
            let (span, typed) = (group[0].span, Part::Typed(group[0].span));
            match &group[0].kind {
                _ if declared_name(&group[0]).is_some() => {
                    let item = |it: &Statement| {
                        Some(Item { name: declared_name(it)?, start: it.span.start, parts: vec![Part::Typed(it.span)] })
                    };
                    self.items = self.load(group.iter().filter_map(item).collect(), None)?;
                }
                StatementKind::Developer(inside) if self.developer => self.run_statements(inside)?,
                StatementKind::Variable(variable) => self.declare_variable(variable, span)?,
                // At the end of a block, an `if` needs no `else` to have a value.
                StatementKind::Expression(_) => self.run(
                    Vec::new(),
                    span.start,
                    vec![added("{ return if true { "), typed, added(" } else { null } }")],
                )?,
                kind => {
                    let new = match kind {
                        StatementKind::Assignment(assignment) if assignment.operator.is_none() => {
                            match &assignment.target.kind {
                                ExpressionKind::Name(name) if self.items.iter().all(|item| item.name != *name.text) => {
                                    Some(name)
                                }
                                _ => None,
                            }
                        }
                        _ => None,
                    };
                    let declared = new.map(|name| plain_variable(&name.text, span.start));
                    self.run(declared.into_iter().collect(), span.start, vec![added("{ "), typed, added(" }")])?;
                }
            }
        }
        Ok(())
    }

    fn new_name(&mut self, kind: &str) -> String {
        self.names_made += 1;
        format!("{kind}{}", self.names_made)
    }

    fn declare_variable(&mut self, variable: &Variable, span: Span) -> Result<(), Failed> {
        let (name, start) = (&variable.name.text, span.start);
        if let Variable { is_constant: false, declared_type: None, value: Some(value), .. } = variable {
            let body = vec![added(format!("{{ {name} = ")), Part::Typed(value.span), added(" }")];
            return self.run(vec![plain_variable(name, start)], start, body);
        }
        // As a local first, which checks the value against its type.
        let holder = self.new_name(HOLDER);
        let body = vec![added("{ "), Part::Typed(span), added(format!("; {holder} = {name} }}"))];
        self.run(vec![plain_variable(&holder, start)], start, body)?;
        let end = variable.declared_type.as_ref().map_or(variable.name.span, |it| it.path.span).end;
        let mark = if variable.declared_type.as_ref().is_some_and(|it| it.admits_null) { "?" } else { "" };
        let parts = vec![Part::Typed(Span { start, end }), added(format!("{mark} = {holder}"))];
        let again = if variable.is_constant { "{}".to_owned() } else { format!("{{ {name} = {holder} }}") };
        self.run(vec![Item { name: name.to_string(), start, parts }], start, vec![added(again)])
    }

    /// Gives the items that are then in force, without the runner.
    fn load(&mut self, new: Vec<Item>, runner: Option<Item>) -> Result<Vec<Item>, Failed> {
        let mut items = self.items.clone();
        items.retain(|old| new.iter().all(|item| item.name != old.name));
        items.extend(new);
        let script = Script::new(&[&items, runner.as_slice()].concat(), &self.transcript);
        let source = abi::Source::Text { name: NAME, text: &script.text };
        let compiled = Files::default().compile(source, self.developer, &Declarations::default());
        let mut outcome = compiled.map_err(|why| self.flags.report(why))?;
        let has_warnings = !outcome.diagnostics.is_empty();
        let sources = self.retell(&script, &outcome.sources, &mut outcome.diagnostics);
        self.show(&sources, &outcome.diagnostics)?;
        self.flags.skips_warning.store(has_warnings, Relaxed);
        let reloaded = self.script.reload(&script.text);
        self.flags.skips_warning.store(false, Relaxed);
        reloaded.map(|_| items).map_err(|error| self.flags.report(error))
    }

    /// Moves the reports onto the transcript, and drops the warnings that are not about the newest input.
    fn retell(&self, script: &Script, sources: &Sources, reports: &mut Vec<Diagnostic>) -> Sources {
        let mut retold = Sources::default();
        reports.retain_mut(|report| {
            let Some((file, span)) = report.place else { return report.is_error() };
            let is_own = sources[file].path == NAME;
            let (source, span) =
                if is_own { (&self.transcript, script.place_in_transcript(span)) } else { (&sources[file], span) };
            let is_kept = report.is_error() || is_own && span.start >= self.input_start;
            report.place = is_kept.then(|| (retold.add(Source::new(source.path.clone(), source.text.clone())), span));
            is_kept
        });
        retold
    }

    /// `body` follows a function's parameters. The new items stay only if that function succeeds.
    fn run(&mut self, new: Vec<Item>, start: u32, body: Vec<Part>) -> Result<(), Failed> {
        let name = self.new_name(RUNNER);
        let parts = [added(format!("fn {name}() "))].into_iter().chain(body).collect();
        let items = self.load(new, Some(Item { name: name.clone(), start, parts }))?;
        let result = self.call(&name)?;
        self.items = items;
        if !matches!(result, Value::Null) {
            self.flags.print(&format!("{result:?}"));
        }
        Ok(())
    }

    /// Frames pass on the simulated clock for as long as it waits.
    fn call(&self, name: &str) -> Result<Value, Failed> {
        let report = |error: Error| if error.kind() == ErrorKind::Quit { Failed } else { self.flags.report(error) };
        let function =
            self.script.function(name).ok_or_else(|| self.flags.report("the session's entity was destroyed"))?;
        let (mut thread, world) = (self.script.call(&function, Vec::new()).map_err(report)?, self.script.world());
        let mut status = thread.run(u64::MAX).map_err(report)?;
        while status != Status::Finished {
            if self.flags.is_interrupted.load(Relaxed) {
                thread.stop().map_err(report)?;
                return Err(self.flags.report("the script was interrupted"));
            } else if !world.has_work() {
                return Err(self
                    .flags
                    .report("nothing is left to end this wait; the statement will go on if something does"));
            }
            world.step(FRAME_SECONDS).map_err(report)?;
            // The log has had the error of a thread that waited.
            status = thread.run(u64::MAX).map_err(|_| Failed)?;
        }
        Ok(thread.result().unwrap_or(Value::Null))
    }
}

fn plain_variable(name: &str, start: u32) -> Item {
    Item { name: name.to_owned(), start, parts: vec![added(format!("var {name} = null"))] }
}
