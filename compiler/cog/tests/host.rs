//! Scripts that are checked against a host's declarations.

use super::{assert_reports_for, compile_for, function};
use crate::ir::{self, FunctionId, FunctionKind, LayoutKind, Program, TextId};

const HOST: &str = r#"
    library game.audio
    hook on_hit
    type Ship
    get Ship::shields
    const GRAVITY = 9.8
    const game.TITLE = "Cog"
    fn track(position)
    fn trace(level, values...)
    fn audio.play(name, volume = 0.5)
    fn hud.flash!(colour)
    fn q0physics.push!(body)
    leaf fn math.noise(x)
    fn min(only)
    fn time.scale()
"#;

fn program(source: &str) -> Program {
    let outcome = compile_for(HOST, &[("main", source)], false);
    let program = outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics));
    ir::verify(&program).unwrap();
    program
}

#[track_caller]
fn assert_lowers(source: &str, expected: &[&str]) {
    let (program, mut dump) = (program(source), String::new());
    (0..program.functions.len()).for_each(|index| program.dump_function(FunctionId::new(index), &mut dump));
    assert!(expected.iter().all(|words| dump.contains(words)), "{dump}");
}

#[test]
fn mistakes_are_found_as_they_are_for_builtins() {
    let cases = [
        ("trakc(1)", "did you mean 'track'?"),
        ("track()", "track takes 1 argument, got 0"),
        ("trace()", "trace takes at least 1 argument, got 0"),
        ("audio.play(1, 2, 3)", "audio.play takes 1 to 2 arguments, got 3"),
        ("audio.paly(1)", "audio has no member 'paly', did you mean 'play'?"),
        ("noise(1)", "did you mean 'math.noise'?"),
        ("print(audio)", "is a library, not a value"),
        ("hud.flsh! 1", "did you mean 'hud.flash'?"),
        ("hud.flash!", "hud.flash! takes 1 argument, got 0"),
        ("import game.audoi", "did you mean 'game.audio'?"),
        ("fn on_hti() { }", "did you mean the hook 'on_hit'?"),
        ("GRAVITY = 1", "'GRAVITY' is a constant"),
        ("GRAVITY += 1", "'GRAVITY' is a constant"),
        ("game.TITLE = 1", "'game.TITLE' is a constant"),
        ("audio.play = 1", "'audio.play' is a function"),
        ("GRAVITY()", "is a value, not a function"),
        ("var s: Shpi? = null", "did you mean 'Ship'?"),
        ("var s: Ship = 1", "cannot hold the int 1"),
        ("Ship()", "one of the host's types"),
    ];
    for (source, words) in cases {
        assert_reports_for(HOST, source, &[(1, words)]);
    }
    assert_reports_for(HOST, "import game.audio\nfn on_hit() { }", &[]);
}

#[test]
fn a_call_has_its_defaults_and_a_constant_is_folded() {
    assert_lowers("audio.play(game.TITLE)", &["host audio.play \"Cog\", 0.5"]);
    assert_lowers("const G = -GRAVITY\ntrace(G, 2, 3)", &["host trace -9.8, 2, 3"]);
    assert_lowers("thread track(1)\nhud.flash! 2", &["host track 1", "host hud.flash! 2"]);
}

#[test]
fn a_script_shadows_the_host_which_shadows_the_builtins() {
    assert_lowers("fn track() { }\nvar GRAVITY = 1\nGRAVITY = 2\ntrack()", &["call track#"]);
    assert_lowers(
        "min(1)\nq0physics.push! 2\ntime.scale()",
        &["host min 1", "host q0physics.push! 2", "host time.scale"],
    );
    assert_lowers("math.noise(math.sqrt(2))", &["host math.noise", "builtin sqrt"]);
}

#[test]
fn the_prelude_does_not_see_the_host() {
    assert_lowers("[].sort()", &["builtin min"]);
}

#[test]
fn a_function_as_a_value_has_one_wrapper() {
    let source = "print(audio.play, audio.play, trace)";
    assert_lowers(source, &["r2 = move 0.5", "host audio.play r1, r2", "host trace spreading r1"]);
    let program = program(source);
    let signatures = program.functions.iter().map(|function| &function.signature);
    let wrappers = signatures.filter(|signature| signature.kind == FunctionKind::Builtin);
    let shapes: Vec<_> = wrappers.map(|wrapper| (wrapper.required, wrapper.parameters, wrapper.variadic)).collect();
    assert_eq!(shapes, [(1, 2, false), (1, 1, true)]);
}

#[test]
fn a_type_has_a_layout_and_its_members_have_texts() {
    let tables = program("print(1 is Ship)").tables;
    let layout = tables.layout(tables.types.last().unwrap().layouts.as_ref().unwrap()[0]);
    assert_eq!((&*layout.name, layout.kind, layout.slot_of(TextId::HANDLE)), ("Ship", LayoutKind::Host, Some(0)));
    assert!(tables.texts.iter().any(|text| text == "shields"));
}

#[test]
fn an_annotation_is_a_hint_if_it_names_a_type() {
    let program = program("fn f(a: int, b, c: Nonsense, d: Ship?, e: any, g: f.x) { }\nclass C { fn m(other: C) { } }");
    let hints = |name| {
        let hints = function(&program, name).hints.iter();
        hints.map(|hint| hint.map_or("", |rule| &program.tables.types[rule.index()].name)).collect::<Vec<_>>()
    };
    assert_eq!(hints("f"), ["int", "", "", "Ship?", "", ""]);
    assert_eq!(hints("m"), ["C"]);
}
