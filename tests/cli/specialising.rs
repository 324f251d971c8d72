//! Everyday code stays in its specialised body. Counting exits shows that without timing anything.

use super::project::{Project, finish};
use std::process::Command;

#[track_caller]
fn count_exits(mut command: Command, output: &str) -> u64 {
    let outcome = finish(command.env("COG_COUNT_EXITS", "1"));
    let count = outcome.has_status(0).prints(output).stderr.trim_end().strip_prefix("exits: ");
    count.and_then(|count| count.parse().ok()).unwrap_or_else(|| panic!("no count in {outcome:?}"))
}

#[track_caller]
fn check_no_exits(source: &str, output: &str) {
    let project = Project::new(source);
    assert_eq!(count_exits(project.command(&["run", "game.cog"]), output), 0);
    assert_eq!(count_exits(project.command(&["run", "game.cog", "--test-mode", "eager"]), output), 0);
    assert_eq!(count_exits(project.build(&[]), output), 0);
    // Code that was never specialised has no exits either, so show that there are some to take.
    assert_ne!(count_exits(project.command(&["run", "game.cog", "--test-mode", "exits"]), output), 0);
}

#[test]
fn a_loop_that_waits_each_turn_never_exits() {
    let source = "fn patrol(guard) {
            for step in range(5000) {
                guard.x += 0.5
                wait(0)
            }
            print(guard.x, time.frame)
        }
        thread patrol({ x: 0.0 })";
    check_no_exits(source, "2500 5000\n");
}

#[test]
fn a_sum_that_starts_as_an_int_and_becomes_a_float_never_exits() {
    let source = "fn travel(speeds) {
            var distance = 0
            for speed in speeds { distance += speed }
            return distance
        }
        print(travel(array(50_000, 0.25)))";
    check_no_exits(source, "12500\n");
}

#[track_caller]
fn explain(source: &str, output: &str) -> String {
    Project::new(source).run(&["--explain"]).has_status(0).prints(output).stderr.clone()
}

/// Prediction loses track of a value that may come from too many places.
fn lost_among(source: &str, literal: &str) -> String {
    source.replace("MANY", &[literal; 100].join(", "))
}

#[test]
fn explain_has_nothing_to_say_of_tidy_code() {
    let source = "fn tree(depth) { return if depth == 0 { null } else { [tree(depth - 1), tree(depth - 1)] } }
        var made = 0
        for i in range(200) { made += tree(10).length }
        print(made)";
    assert_eq!(explain(source, "400\n"), "explain: no line stayed generic or kept exiting\n");
}

#[test]
fn explain_names_the_type_that_was_not_predicted() {
    let source = "fn first_of(weights) {
            var weight = weights[0]
            return weight * 2
        }
        var weights = [1]
        var all = [weights, MANY]
        all[0][0] = 0.5
        var total = 0
        for i in range(1000) { total += first_of(weights) }
        print(total)";
    let said = explain(&lost_among(source, "[0]"), "1000\n");
    assert!(said.contains("explain: game.cog:2-3: stayed generic, 1000 of 1000 times"), "{said}");
    assert!(
        said.contains("exits at line 2: an array's items were predicted to be int, and were of mixed types"),
        "{said}"
    );
}

#[test]
fn a_field_that_is_given_a_float_through_an_unknown_object_never_exits() {
    let source = "var hero = { hp: 10 }
        var all = [hero, MANY]
        all[0].hp = 0.5
        var total = 0
        for i in range(5000) { total += hero.hp }
        print(total)";
    check_no_exits(&lost_among(source, "{ hp: 0 }"), "2500\n");
}

#[test]
fn explain_counts_throws() {
    let source = "fn refuse(i) {
            if i % 2 == 0 { throw i }
        }
        for i in range(1000) { try { refuse(i) } catch { } }";
    let said = explain(source, "");
    assert!(said.starts_with("explain: game.cog:2: kept exiting, 500 of 500 times\n  a throw"), "{said}");
}

#[test]
fn explain_says_when_a_loop_is_too_long() {
    let source = format!(
        "fn count() {{\nvar n = 0\nfor i in range(500) {{\n{}}}\nprint(n)\n}}\ncount()",
        "n += 1\n".repeat(2100)
    );
    let said = explain(&source, "1050000\n");
    assert!(said.starts_with("explain: game.cog:3-2103: stayed generic, 501 of 501 times\n  its loop has "), "{said}");
}

#[test]
fn a_large_program_is_built_from_shared_bodies() {
    let source = "fn half(n) {
            if n % 2 == 1 { throw \"odd\" }
            wait(0)
            var parts = [n / 4, n / 4]
            return parts[0] + parts[1]
        }
        var total = 0
        for n in range(2000) { try { total += half(n) } catch { total -= 1 } }
        print(total)";
    let bodies_of = |padding: usize| {
        let project = Project::new(format!("{source}\nfn unused(n) {{\n{}}}", "n += 1\n".repeat(padding)));
        finish(&mut project.build(&[])).has_status(0).prints("498500\n");
        project.cogc(&["build", "game.cog", "--emit", "ir"]).stdout.matches("\ncog_fast_half").count()
    };
    assert_eq!([bodies_of(0), bodies_of(13_000)], [0, 1]);
}

#[test]
fn explain_leaves_out_what_runs_on_other_cores() {
    let source = "fn refuse() { for i in range(1000) { try { throw i } catch { } } }\nawait parallel(async refuse())";
    assert_eq!(explain(source, ""), "explain: no line stayed generic or kept exiting\n");
}
