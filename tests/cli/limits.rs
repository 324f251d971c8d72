//! Both sides of the limits: within one a script works, and past it the message is short and names the place.

use super::project::Project;

/// Scripts that print 7 from `depth` levels down, one for each kind of nesting.
fn nested_scripts(depth: usize) -> [String; 6] {
    let nest = |opener: &str, middle: &str, closer: &str| opener.repeat(depth) + middle + &closer.repeat(depth);
    [
        format!("print({})", nest("(", "x", ")")),
        format!("print({})", nest("\"{", "x", "}\"")),
        format!("print({})", nest("- ", "x", "")),
        format!("print({})", nest("abs(", "x", ")")),
        nest("{ ", "print(x)", " }"),
        nest("if x > 0 { ", "print(x)", " }"),
    ]
    .map(|code| format!("var x = args.length + 7\n{code}\n"))
}

#[test]
fn nesting_within_the_limit_runs() {
    for source in nested_scripts(250) {
        Project::new(source).run(&[]).has_status(0).prints("7\n");
    }
}

#[test]
fn nesting_past_the_limit_is_a_load_error() {
    for source in nested_scripts(258).into_iter().chain(nested_scripts(100_000)) {
        Project::new(source).run(&[]).has_status(2).says("game.cog:2");
    }
}

#[test]
fn endless_recursion_is_an_error_with_a_short_trace() {
    for step in ["dive(n + 1)", "[n + 1].map(dive)[0]"] {
        for outcome in Project::new(format!("fn dive(n) {{ return {step} + 1 }}\ndive(0)")).run_both_ways(&[]) {
            outcome.has_status(1).says("error: game.cog:1:");
        }
    }
}

#[test]
fn asking_for_too_much_memory_is_an_error() {
    for request in ["array(1 << 60, 0)", "\"x\".repeat(1 << 60)", "range(1 << 60)"] {
        let project = Project::new(format!("var huge = {request}\nprint(huge.length)"));
        project.run(&[]).has_status(1).prints("").says("error: game.cog:1:");
    }
}

#[test]
fn text_left_open_is_reported_where_it_starts() {
    for rest in ["print(\"no end)\nprint(3)\n", "print(\"no {1 + ", "/* no end\nprint(3)\n"] {
        Project::new(format!("print(1)\n{rest}")).run(&[]).has_status(2).prints("").says("game.cog:2");
    }
}

#[test]
fn a_script_of_more_than_64_megabytes_is_refused() {
    let padded = |bytes: usize| format!("print(7)//{}", "x".repeat(bytes - 10));
    Project::new(padded(64 << 20)).run(&[]).has_status(0).prints("7\n");
    let project = Project::new(padded((64 << 20) + 1)).with("game.gsc", padded((64 << 20) + 1));
    for file in ["game.cog", "game.gsc"].into_iter().chain(cfg!(unix).then_some("/dev/zero")) {
        project.cogc(&["check", file]).has_status(2).says("the limit is 64 MB");
    }
}

#[test]
fn too_many_classes_are_refused_by_every_command() {
    let project = Project::new((0..65_531).map(|number| format!("class C{number} {{}}\n")).collect::<String>());
    for command in ["check", "run"] {
        project.cogc(&[command, "game.cog"]).has_status(2).says("game.cog: ").says("the limit is 65531");
    }
}
