//! Tests of the whole front end: source text in, reports or IR out.

mod host;

use super::{Outcome, Request, compile};
use crate::ir::{Function, HandlerKind, LayoutKind, Op, Program, TextId};
use cog_runtime::declarations::Declarations;

fn compile_files(files: &[(&str, &str)], developer: bool) -> Outcome {
    compile_for("", files, developer)
}

/// `host` is the text of its declarations. The first file is the entry script.
pub fn compile_for(host: &str, files: &[(&str, &str)], developer: bool) -> Outcome {
    let mut load = |wanted: &str| {
        let file = files.iter().find(|(name, _)| *name == wanted).ok_or("no such file")?;
        Ok((format!("{wanted}.cog"), file.1.into()))
    };
    let (entry_name, entry_bytes) = (files[0].0, files[0].1.as_bytes());
    compile(Request {
        entry_path: &format!("{entry_name}.cog"),
        entry_name,
        entry_bytes,
        listed_scripts: &[],
        developer,
        host: &Declarations::parse(host).unwrap(),
        load: &mut load,
    })
}

fn program(source: &str) -> Program {
    let outcome = compile_files(&[("main", source)], false);
    outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics))
}

fn function<'p>(program: &'p Program, name: &str) -> &'p Function {
    program.functions.iter().find(|function| function.signature.name == name).unwrap()
}

/// Each report must be on the given line and hold the given words, and there may be no others.
#[track_caller]
fn assert_reports(source: &str, expected: &[(u32, &str)]) {
    assert_reports_for("", source, expected);
}

#[track_caller]
fn assert_reports_for(host: &str, source: &str, expected: &[(u32, &str)]) {
    let Outcome { sources, diagnostics, .. } = compile_for(host, &[("main", source)], false);
    assert_eq!(diagnostics.len(), expected.len(), "{diagnostics:#?}");
    for (report, (line, words)) in diagnostics.iter().zip(expected) {
        let (source, span) = report.place.unwrap();
        assert!(sources[source].line_of(span.start) == *line && report.message.contains(words), "{report:?}");
    }
}

#[test]
fn every_mistake_is_reported_once() {
    let source = "let a = 1\nvar b = a +* 2\nif a && b {\n  b++\n}\nprint(a, b, c)\n";
    assert_reports(
        source,
        &[(1, "'var'"), (2, "expected a value"), (3, "'and'"), (4, "+= 1"), (6, "'c' is not defined")],
    );
}

#[test]
fn the_block_of_a_broken_statement_is_still_parsed() {
    assert_reports("function f(x) {\n  return x ? 1 : 2\n}\nf(1)\n", &[(1, "'fn'"), (2, "'? :'")]);
}

#[test]
fn indentation_tells_which_brace_is_unclosed() {
    assert_reports("fn f(x) {\n  if x {\n    print(x)\n  print(2)\n}\nfn g() { f(1) }\n", &[(2, "never closed")]);
    assert_reports("print(1\nprint(2)\n", &[(1, "never closed")]);
    assert_reports("print(\"no end)\nprint(2)\n", &[(1, "never closed")]);
}

#[test]
fn nesting_is_limited_but_chains_are_not() {
    let nested = |depth| format!("var x = {}1{}", "[".repeat(depth), "]".repeat(depth));
    let deep = std::thread::Builder::new().stack_size(64 << 20).spawn(move || {
        assert_reports(&nested(256), &[]);
        assert_reports(&nested(257), &[(1, "nested too deeply")]);
    });
    deep.unwrap().join().unwrap();
    let chains = format!("fn f(a) {{ return a{}{} }}", ".b".repeat(50_000), " + a".repeat(50_000));
    assert_eq!(function(&program(&chains), "f").registers, 3);
}

#[test]
fn an_assignment_declares_its_name_for_the_whole_file() {
    assert_reports("print(bonus)\nfn award() { bonus = 5 }", &[(2, "'bonus' was never declared with var")]);
}

#[test]
fn a_developer_block_leaves_no_trace() {
    let with = program("/# var secret = \"code\"; fn cheat() {} #/\nfn f(n) { var g = () => n; /# n = 77 #/ }");
    let without = program("\nfn f(n) { var g = () => n }");
    assert_eq!(format!("{:?}", with.tables), format!("{:?}", without.tables));
    assert_eq!(with.functions.len(), without.functions.len());
}

#[test]
fn only_a_variable_that_is_shared_gets_a_cell() {
    let cells = |body: &str| {
        let layouts = program(&format!("fn f(n) {{ {body} }}")).tables.layouts;
        layouts.iter().filter(|layout| layout.kind == LayoutKind::Cell).count()
    };
    assert_eq!(cells("return () => n"), 0);
    assert_eq!(cells("while n < 3 { print(() => n); n += 1 }"), 0);
    assert_eq!(cells("print(() => n); n += 1"), 1);
    assert_eq!(cells("while n < 3 { print(() => n += 1); n += 1 }"), 1);
}

#[test]
fn an_instance_carries_the_state_only_if_its_methods_need_it() {
    let program = program(
        "const SIZE = 2 * 4\nvar count = 0\n\
         class Plain { fn copy() { return [Plain(), SIZE] } }\n\
         class Counter { fn add() { count += 1 } }\n\
         class Maker { fn make() { return Counter() } }",
    );
    let carriers = program.tables.layouts.iter().filter(|layout| layout.kind == LayoutKind::Instance);
    let carriers: Vec<_> = carriers.map(|layout| layout.slot_of(TextId::STATE).is_some()).collect();
    assert_eq!(carriers, [false, true, true]);
}

#[test]
fn a_constant_is_not_folded_if_a_call_could_read_it_too_early() {
    let reads_slot =
        |source| function(&program(source), "f").code.iter().any(|step| matches!(step.op, Op::GetSlot { .. }));
    assert!(!reads_slot("const N = 1\nf()\nfn f() { return N }"));
    assert!(reads_slot("f()\nconst N = 1\nfn f() { return N }"));
}

#[test]
fn a_finally_is_lowered_once_however_many_ways_lead_through_it() {
    let program =
        program("fn f(a) { while a { try { if a.x { break }\n if a.y { continue }\n return 1 } finally { a() } } }");
    let f = function(&program, "f");
    assert_eq!(f.code.iter().filter(|step| matches!(step.op, Op::CallValue { .. })).count(), 1);
    assert!(matches!([f.handlers[0].kind, f.handlers[1].kind], [HandlerKind::Finally(_), HandlerKind::Cleanup]));
}

#[test]
fn a_file_in_both_roles_is_two_units() {
    let main = "use slime\nScene.spawn(\"a\", { script: \"slime\" })\nScene.spawn(\"b\", { script: \"absent\" })";
    let outcome = compile_files(&[("main", main), ("slime", "var hp = 1\nif 1 { }")], false);
    assert_eq!(outcome.diagnostics.len(), 2);
    let units = outcome.program.unwrap().tables.units;
    let roles: Vec<_> = units.iter().map(|unit| (&*unit.name, unit.is_module)).collect();
    assert_eq!(roles, [("main", false), ("slime", true), ("slime", false)]);
}

#[test]
fn the_spelling_of_a_constant_is_the_same_in_every_release() {
    let of = |main: &str, module: &str| {
        let program = compile_for("const LIVES = 3", &[("main", main), ("tools", module)], false).program.unwrap();
        program.keys.units[0].spellings["HERO"]
    };
    let (main, module) = ("use tools\nconst HERO = tools.make(\"a {LIVES}\")", "fn make(name) { return [name] }");
    assert_eq!(of(main, module), 14326932861719099542, "saves hold this number");
    assert_eq!(of(&format!("// Our hero.\n{main}\nvar score = 1"), &module.replace(" { ", " {\n")), of(main, module));
    assert_eq!(of(main, &format!("{module}\nfn other() {{ }}")), of(main, module));
    assert_ne!(of(main, &module.replace("[name]", "[name, 1]")), of(main, module));
}
