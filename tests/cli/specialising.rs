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
