//! `cogc run --profile`, and what a native debugger or profiler needs of a built executable.

use super::project::Project;

const SCRIPT: &str = "class Spark { var x = 0.0; var y = 0.0; var z = 0.0 }
fn make(kept) {
    kept[0] = Spark()
    kept[1] = Spark()
}
fn spin(turns) {
    var sum = 0.0
    for i in range(turns) {
        sum += sin(i)
    }
    return sum
}
fn outer() {
    var kept = [null, null]
    for i in range(100000) { make(kept) }
    wait(1)
    return [1].map(n => spin(1000000)).length
}
print(outer())
";

/// The columns of the row that ends in this text.
#[track_caller]
fn row<'r>(report: &'r str, end: &str) -> Vec<&'r str> {
    let row = report.lines().find(|row| row.ends_with(end)).unwrap_or_else(|| panic!("no {end} in {report}"));
    row.split("  ").map(str::trim).filter(|column| !column.is_empty()).collect()
}

#[test]
fn time_and_allocation_go_to_their_functions_and_lines() {
    let project = Project::new(SCRIPT);
    let outcome = project.run(&["--profile"]);
    let report = &outcome.has_status(0).prints("1\n").says("flame graph: game.profile.svg").stderr;
    assert!(row(report, "game.cog:9  spin")[0].ends_with(" ms"), "{report}");
    assert_eq!(row(report, "spin  game.cog:6")[3], "-");
    // 200,000 objects of 32 bytes, nearly all made by inlined code, and with callers that are often in the heap.
    for function in ["Spark  game.cog:1", "make  game.cog:2", "outer  game.cog:13", "top level  game.cog:1"] {
        assert_eq!(row(report, function)[4], "6.4 MB", "{report}");
    }
    let graph = String::from_utf8(project.read("game.profile.svg")).unwrap();
    assert!(
        graph.contains("<title>make game.cog:2: 6.4 MB, 100.0%</title>")
            && graph.contains("<title>&lt;fn&gt; game.cog:17")
    );
}

#[test]
fn a_run_that_fails_is_profiled_and_names_stay_text() {
    let name = if cfg!(windows) { "a&b.cog" } else { "<script>a&b\u{1}.cog" };
    let project = Project::new("").with(name, "fn deep(n) { return [n, deep(n + 1)] }\nvar kept = [1]\ndeep(0)");
    project
        .cogc(&["run", name, "--profile", "--flame-graph", "out.svg"])
        .has_status(1)
        .says("out of stack")
        .says("top level");
    let graph = String::from_utf8(project.read("out.svg")).unwrap();
    assert!(graph.contains("a&amp;b") && !graph.contains("<script") && !graph.contains('\u{1}'), "{graph}");
    project.run(&["--profile", "--flame-graph", "game.cog"]).has_status(2).says("cannot be the output");
}

#[cfg(target_os = "linux")]
#[test]
fn every_script_function_of_an_executable_has_a_symbol_and_unwind_information() {
    use super::project::{EXECUTABLE, finish};
    let project = Project::new(SCRIPT);
    finish(&mut project.build(&[])).prints("1\n");
    // These come with the linker.
    let read = |tool: &str, flag: &str| {
        finish(std::process::Command::new(tool).arg(flag).arg(project.path(EXECUTABLE))).stdout
    };
    let (symbols, frames) = (read("nm", "--defined-only"), read("readelf", "--debug-dump=frames"));
    let own: Vec<&str> = symbols
        .lines()
        .filter(|line| [" cog_generic_", " cog_gate_", " cog_fast_"].iter().any(|it| line.contains(it)))
        .collect();
    assert!(
        own.iter().any(|line| line.contains("cog_gate_spin"))
            && own.iter().any(|line| line.contains("cog_generic_outer"))
    );
    own.iter().for_each(|line| assert!(frames.contains(&format!("pc={}..", &line[..16])), "{line}"));
}
