//! `cogc test`: finds the `test_` functions, and runs each in a world of its own.

mod junit;

use super::{Failure, output, reports, workspace};
use crate::codegen::jit::Jit;
use crate::cog::{Request, check, load, lower};
use crate::diagnostic::Diagnostic;
use crate::ir::{FunctionId, Program};
use crate::plan::{Plan, Setting};
use crate::project::Files;
use crate::source::{self, Source};
use crate::tools::editor::{Declares, File};
use clap::Args;
use cog_runtime::runner::{self, NOT_STARTED, Options, TestRun};
use cog_runtime::{Error, ErrorKind, Place};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const PREFIX: &str = "test_";
const SOME_FAILED: u8 = 1;

#[derive(Args)]
pub struct Test {
    /// Scripts, or folders to look for tests in
    #[arg(value_name = "FILE", default_value = ".")]
    files: Vec<PathBuf>,
    /// Run only the tests whose FILE::NAME has this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Show what passing tests print, too
    #[arg(long)]
    show_output: bool,
    /// Fail a test that is still waiting after this many frames
    #[arg(long, value_name = "N", default_value_t = 216_000)]
    frames: u64,
    /// Fail a test that runs this long without waiting or returning
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = runner::parse_seconds)]
    timeout: Duration,
    /// Let the tests use the files under this folder
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
    /// What the scripts' host declares. Calling one of its functions fails the test
    #[arg(long, value_name = "FILE")]
    declarations: Option<PathBuf>,
}

struct Case {
    name: String,
    line: u32,
    run: TestRun,
    time: Duration,
}

/// One file's tests, or why it did not load.
struct Suite {
    path: String,
    cases: Result<Vec<Case>, String>,
}

/// The names and lines of a file's tests. Reading only its tokens finds them even if it has mistakes.
fn tests_in(bytes: &[u8]) -> Vec<(String, u32)> {
    let file = File::new(Source::new(String::new(), source::decode(bytes).unwrap_or_else(|bad| bad.readable)));
    let at_top = file.declarations.iter().filter(|declared| declared.scope.is_none() && declared.container.is_none());
    let names = at_top.filter(|declared| declared.kind == Declares::Function).map(|function| function.token);
    let describe = |name: usize| (file.text(name).to_owned(), file.source.line_of(file.lexemes[name].span.start));
    names.filter(|name| file.text(*name).starts_with(PREFIX)).map(describe).collect()
}

/// Gives the first mistake if there is no program.
fn compile(request: Request) -> Result<Program, String> {
    let (host, mut diagnostics) = (request.host, Vec::new());
    let project = load::Project { explains_asserts: true, ..load::load(request, &mut diagnostics) };
    let checked = check::check(&project, host, true, &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.place);
    reports::print(&project.sources, &diagnostics);
    diagnostics.retain(Diagnostic::is_error);
    match diagnostics.is_empty() {
        true => Ok(lower::lower(&project, host, true, &checked)),
        false => Err(crate::diagnostic::render(&project.sources, &diagnostics, false)),
    }
}

impl Test {
    pub(super) fn perform(self) -> Result<u8, Failure> {
        let mut scripts = Vec::new();
        for path in &self.files {
            if !path.exists() {
                return Err(
                    format!("there is no file {}\nto choose tests by name, use --filter", path.display()).into()
                );
            }
            let found = if path.is_dir() { workspace::cog_scripts(path) } else { vec![path.clone()] };
            scripts.extend(found.into_iter().map(|script| script.strip_prefix(".").unwrap_or(&script).to_owned()));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        scripts.retain(|script| seen.insert(script.clone()));
        if let Some(junit) = &self.junit {
            output::refuse_sources(junit, &scripts.iter().map(|path| path.display().to_string()).collect::<Vec<_>>())?;
        }

        let (mut suites, mut left_out) = (Vec::new(), 0);
        for script in &scripts {
            let path = script.display().to_string();
            let cases = self.run_file(script, &mut left_out);
            suites.extend((!cases.as_ref().is_ok_and(Vec::is_empty)).then_some(Suite { path, cases }));
        }
        if let Some(junit) = &self.junit {
            output::write(junit, junit::report(&suites).as_bytes())?;
        }
        match &self.filter {
            _ if !suites.is_empty() => summarise(&suites, left_out),
            Some(filter) if left_out > 0 => Err(format!("no test has '{filter}' in its name or its file's").into()),
            _ => {
                Err(format!("there are no tests: a test is a top-level function whose name starts with '{PREFIX}'")
                    .into())
            }
        }
    }

    fn run_file(&self, path: &Path, left_out: &mut usize) -> Result<Vec<Case>, String> {
        let shown = |message: String| {
            Failure::Message(message.clone()).show();
            message
        };
        let bytes = &Files::default().bytes_of(path).map_err(shown)?;
        let is_wanted = |(name, _): &(String, u32)| {
            self.filter.as_ref().is_none_or(|filter| format!("{}::{name}", path.display()).contains(filter))
        };
        let (tests, others): (Vec<_>, Vec<_>) = tests_in(bytes).into_iter().partition(is_wanted);
        *left_out += others.len();
        // A mistake can hide a file's tests, and must not pass for there being none.
        let may_hide_tests =
            others.is_empty() && source::decode(bytes).ok().is_none_or(|text| text.contains(&format!("fn {PREFIX}")));
        if tests.is_empty() && !may_hide_tests {
            return Ok(Vec::new());
        }
        let project = &workspace::project_of(path).map_err(shown)?;
        let host = &workspace::host_of(project, self.declarations.as_deref()).map_err(shown)?;
        let script = workspace::Script { path, bytes, project, host, with: &project.listed_scripts };
        let program = script.load(&mut Files::default(), compile)?;
        let functions = &program.tables.layout(program.tables.units[0].state).methods;

        let mut cases = Vec::new();
        for (name, line) in tests {
            let Some(&(_, function)) = functions.iter().find(|(known, _)| program.tables.text(*known) == name) else {
                continue;
            };
            let started = Instant::now();
            let mut run = self.run_one(&program, function).map_err(shown)?;
            if let Some(failure) = run.failure.take_if(|failure| failure.place().is_none()) {
                run.failure = Some(failure.at(Some(Place::new(path.display().to_string(), line, None))));
            }
            let verdict = if run.failure.is_some() { "FAIL" } else { "ok  " };
            let mut text = format!("{verdict} {}::{name}\n", path.display());
            if let Some(failure) = &run.failure {
                text += &indented(&format!("error: {failure}"));
            }
            if (run.failure.is_some() || self.show_output) && !run.output.is_empty() {
                text += &indented(&format!("output:\n{}", indented(&run.output)));
            }
            output::print(&text).map_err(shown)?;
            cases.push(Case { name, line, run, time: started.elapsed() });
        }
        Ok(cases)
    }

    fn run_one(&self, program: &Program, function: FunctionId) -> Result<TestRun, String> {
        if program.functions[function.index()].signature.required > 0 {
            let failure = Error::new(ErrorKind::Script, "a test is called without arguments, so it cannot need any");
            return Ok(TestRun { failure: Some(failure), ..TestRun::default() });
        }
        let (plan, prediction) = Plan::new(program.clone(), Setting { is_hosted: true, ..Setting::default() })?;
        let (image, root) = (plan.image(), self.root.clone());
        let options = Options { frames: Some(self.frames), timeout: Some(self.timeout), root, ..Options::default() };
        Ok(runner::run_test(image, Box::new(Jit::new(plan, prediction)?), function, options))
    }
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

fn summarise(suites: &[Suite], left_out: usize) -> Result<u8, Failure> {
    let cases = || suites.iter().filter_map(|suite| suite.cases.as_ref().ok()).flatten();
    let failed = cases().filter(|case| case.run.failure.is_some()).count();
    let unloaded = suites.iter().filter(|suite| suite.cases.is_err()).count();
    let mut summary = format!("\n{} passed, {failed} failed", cases().count() - failed);
    if left_out > 0 {
        summary += &format!(", {left_out} filtered out");
    }
    if unloaded > 0 {
        summary += &format!(", {unloaded} {} not load", if unloaded == 1 { "file did" } else { "files did" });
    }
    output::print(&(summary + "\n"))?;
    Ok(if unloaded > 0 {
        NOT_STARTED
    } else if failed > 0 {
        SOME_FAILED
    } else {
        0
    })
}
