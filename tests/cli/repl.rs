//! `cogc repl`, with its input from a pipe.

use super::project::Project;
use crate::support::process::{Outcome, wait};
use std::fs::File;

fn session(input: &str) -> Outcome {
    let project = Project::new("var lives = 3\nprint(\"loaded\")").with("in", input);
    let file = |name: &str| File::create(project.path(name)).unwrap();
    let mut command = project.command(&["repl"]);
    command.stdin(File::open(project.path("in")).unwrap()).stdout(file("out")).stderr(file("err"));
    let status = wait(&mut command.spawn().unwrap()).unwrap().code().unwrap();
    let text = |name: &str| String::from_utf8(project.read(name)).unwrap();
    Outcome { status, stdout: text("out"), stderr: text("err") }
}

#[test]
fn values_are_shown_and_declarations_stay() {
    let input = "1 + 2\r\nvar a = [1]; a.push(\"é\")\na // all\nb = 5\nconst C: float = b\n{ k: C }\nnull\n\nuse game\ngame.lives\nvar b: int? = b + 1\nb";
    let outcome = session(input);
    outcome.has_status(0).prints("3\n[1, \"é\"]\n{ k: 5 }\nloaded\n3\n6\n");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn an_expression_can_start_with_a_map() {
    session("{ a: 1 }.keys()\n  { a: 2 }[\"a\"] // two").has_status(0).prints("[\"a\"]\n2\n");
}

#[test]
fn an_input_goes_on_until_it_is_whole() {
    let input =
        "fn sum(items) {\n    var all = 0\n\n    for it in items { all += it }\n    return all\n}\nsum([1,\n2]) +\n4
/* a\ncomment */\nif false {\n    1\n}\nelse {\n    2\n}\ntry { throw 3 }\ncatch e { print(e) }\n";
    session(input).has_status(0).prints("7\n2\n3\n");
}

#[test]
fn what_is_declared_again_changes_for_all_that_use_it() {
    let input = "fn price() { return 1 }\nconst FIRST = price()\nvar quote = () => price() + FIRST\nclass Ship { var hull = 1 }\nvar ship = Ship()
fn price() { return 10 }\nquote()\nclass Ship { var hull = 2; var crew = 3; fn all() { return self.hull + self.crew } }\nship.all()\nconst FIRST = 7\nquote()";
    session(input).has_status(0).prints("11\n4\n17\n");
}

#[test]
fn errors_name_the_typed_line_and_lose_nothing() {
    let input = "var kept = 1\nprint(kpet)\nfn bad() {\n    return [][0]\n}\nvar lost = bad()\nlost\nvar n: int = \"a\"\n)\nkept\nfn open() {";
    let outcome = session(input);
    outcome.has_status(1).prints("1\n").says("did you mean 'kept'?").says("<repl>:2:7").says("2 | print(kpet)\n");
    outcome
        .says("in bad (<repl>:4)\n    in the top level (<repl>:6)")
        .says("'lost' is not defined")
        .says("<repl>:8:14");
    outcome.says("<repl>:9:1").says("is never closed");
    assert!(!outcome.stderr.contains("__"), "{}", outcome.stderr);
}

#[test]
fn time_passes_while_a_statement_waits() {
    let input = "var ticks = 0\nvar timer = every(1, () => { ticks += 1 })\nwait(2.5)\nticks\ntimer.stop()\nlevel.waittill(\"never\")\nquit(4)\nprint(0)";
    session(input).has_status(4).prints("2\n").says("nothing is left to end this wait");
}
