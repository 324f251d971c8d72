//! Tests of the text form, of the rules, and of differences.

use super::*;

const EVERY_FORM: &str = "\
library game.audio

/// A ship.
///
///     print(ship.hp)
type Ship

const GRAVITY = 9.8
const physics.UP = Vec3(0.0, 1.0, 0.0)
fn track(position)
fn audio.play(name: string, volume = 1.0) -> bool
fn trace(level, values...)
fn hud.flash!(colour)
fn quit!()
leaf fn terrain.height(x: float) -> float
fn Ship(pilot: thread? = null) -> Ship?
leaf fn Ship::fire(targets: Ship...)
get Ship::hp -> int
get Entity::x -> float
leaf get input.left -> bool
get frame
set Ship::hp
set Ship::name(value: string)
hook on_hit
";

fn parsed(text: &str) -> Declarations {
    Declarations::parse(text).unwrap()
}

fn function(text: &str) -> HostFunction {
    let Ok(Declaration::Function(function)) = Declaration::parse(text) else { panic!("{text} is not a function") };
    function
}

#[test]
fn every_form_is_written_as_it_was_read() {
    assert_eq!(parsed(EVERY_FORM).to_string(), EVERY_FORM);
}

#[test]
fn a_function_is_read_into_its_parts() {
    let play = function("/// Plays.\n/// Once.\nfn audio.play(name: string, volume = 1) -> bool");
    assert_eq!((play.owner.as_deref(), &*play.name, &*play.doc), (Some("audio"), "play", "Plays.\nOnce."));
    assert_eq!((play.required(), play.most(), play.is_leaf), (1, Some(2), false));
    assert!(matches!(play.parameters[1].default, Some(Literal::Int(1))));
    let trace = function("fn trace(level, values...)");
    assert_eq!((trace.required(), trace.most()), (1, None));
    let setter = function("set Ship::hp");
    assert_eq!((setter.kind, setter.is_leaf, &*setter.parameters[0].name), (HostKind::Setter, true, "value"));
}

#[test]
fn layout_does_not_matter() {
    let loose = "\u{FEFF}// Note\r\n\r\n  /// Doc.\r//// Rule\r\tfn  f ( a , b=-0x10, ) { } // Note\nconst N=1_000;";
    assert_eq!(parsed(loose), parsed("/// Doc.\nfn f(a, b = -16)\nconst N = 1000"));
}

#[test]
fn awkward_values_and_docs_survive_the_round_trip() {
    let floats = [0.1, -0.0, 1e300, 5e-324, 1e21, f64::MAX, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    let texts = ["", "{a} }} {{", "\"\\\n\r\t\0\u{7}\u{85}\u{2028}", "// é 😀 \u{FEFF}"];
    let others =
        [Literal::Int(i64::MIN), Literal::Vec2([f32::NAN, -0.0]), Literal::Vec3([0.1, 7.038531e-26, f32::MAX])];
    let values =
        floats.map(Literal::Float).into_iter().chain(texts.map(|text| Literal::Text(text.into()))).chain(others);
    let docs = ["", "\n", " indented \n\n/ slash\n", "one\r\ntwo\rthree"].into_iter().cycle();
    let mut declarations = Declarations::default();
    for (index, (value, doc)) in values.zip(docs).enumerate() {
        let constant = HostConstant { library: None, name: format!("C{index}"), value, doc: doc.to_owned() };
        declarations.add(Declaration::Constant(constant)).unwrap();
    }
    let read_back = parsed(&declarations.to_string());
    assert_eq!(format!("{read_back:?}"), format!("{declarations:?}"));
    assert_eq!(read_back, declarations);
}

#[test]
fn a_mistake_has_its_line_and_says_what_is_wrong() {
    let cases = [
        ("function f()", "expected 'fn', 'leaf fn'"),
        ("fn f", "expected '(' and the parameters, found the end of the line"),
        ("fn f(a b)", "expected ',' or ')', found 'b'"),
        ("fn f() { 1 }", "has no body"),
        ("fn f(a..., b)", "only the last parameter"),
        ("fn f(a = 1, b)", "'b' needs a default"),
        ("fn f(a = 1, b...)", "cannot have a default"),
        ("fn f(a, a)", "declared twice"),
        ("fn while()", "is a keyword"),
        ("fn 2d()", "is not a name"),
        ("fn a.b.c()", "do not nest"),
        ("set hp", "as in 'set Ship::hp'"),
        ("get Entity::name", "every entity has 'name'"),
        ("get input\nfn input.key(name)", "already a property"),
        ("set Ship::hp(a)", "called 'value'"),
        ("type int", "built-in type"),
        ("fn Ship::fire()", "needs 'type Ship'"),
        ("type A\nfn A::endon()", "every object has"),
        ("type A\nget A::x\nfn A::x()", "both a method and a field"),
        ("fn f()\nleaf fn f(a)", "the function 'f' is declared twice"),
        ("fn a.f()\nconst a.f = 1", "'a.f' is declared twice: it is already a function"),
        ("fn a()\nfn a.f()", "cannot also be a library"),
        ("fn a.f()\nconst a = 1", "already a library"),
        ("const A = 9223372036854775808", "too large"),
        ("const A = 1.2.3", "not a number"),
        ("const A = Vec3(1, 2)", "has 3 parts"),
        ("const A = \"{a}\"", "write '{{'"),
        ("const A = \"a", "never closed"),
        ("const A = b", "expected a number, a string"),
        ("hook a\n/// Late.", "belongs before"),
    ];
    for (text, words) in cases {
        let mistake = Declarations::parse(text).expect_err(text);
        assert!(mistake.message.contains(words) && mistake.line as usize == text.lines().count(), "{text}: {mistake}");
    }
}

#[test]
fn a_single_declaration_is_exactly_one() {
    assert_eq!(Declaration::parse("// Nothing\n").unwrap_err().line, 1);
    assert_eq!(Declaration::parse("fn f()\n\nfn g()").unwrap_err().line, 3);
}

#[test]
fn values_built_by_hand_are_checked_too() {
    let with_parameters = |count: usize| {
        let parameter = |index| HostParameter { name: format!("p{index}"), type_name: None, default: None };
        HostFunction { parameters: (0..count).map(parameter).collect(), ..function("fn f()") }
    };
    let mut declarations = parsed("type Ship");
    for wrong in [
        with_parameters(255),
        HostFunction { name: String::new(), ..function("fn f()") },
        HostFunction { is_variadic: true, ..function("fn f()") },
        HostFunction { result: Some("a\nb".into()), ..function("fn f()") },
        HostFunction { owner: None, ..function("fn Ship::f()") },
        HostFunction { is_leaf: false, ..function("get Ship::f") },
    ] {
        assert!(declarations.add(Declaration::Function(wrong.clone())).is_err(), "{wrong:?}");
    }
    assert_eq!(declarations.add(Declaration::Function(with_parameters(254))), Ok(()));
}

#[test]
fn a_damaged_line_is_refused_or_survives_the_round_trip() {
    let lines = EVERY_FORM.lines().chain([r#"const A = "é\u{E9}{{""#, "const B = -1.5e-3", "const C = 0xFF"]);
    for line in lines {
        for (offset, _) in line.char_indices() {
            let (before, after) = line.split_at(offset);
            for inserted in ["", "é", ".", "\"", "\\", "(", "-", "e", "0", "\n"] {
                for text in [format!("type Ship\n{before}{inserted}"), format!("type Ship\n{before}{inserted}{after}")]
                {
                    let Ok(declarations) = Declarations::parse(&text) else { continue };
                    assert_eq!(parsed(&declarations.to_string()), declarations, "{text}");
                }
            }
        }
    }
}

#[test]
fn a_difference_is_named() {
    let difference = |built, host| Declarations::difference(&parsed(built), &parsed(host)).unwrap_or_default();
    assert_eq!(difference("fn a()\nfn b()\nconst N = nan", "const N = nan\n/// Doc.\nfn b()\nfn a()"), "");
    assert_eq!(
        difference("fn a()\nfn hud.flash!()", "fn a()"),
        "the scripts were built against the command 'hud.flash!', which the host does not declare"
    );
    assert_eq!(
        difference("fn a(x = 1)", "leaf fn a(x = 1)"),
        "the scripts were built against 'fn a(x = 1)', but the host declares 'leaf fn a(x = 1)'"
    );
    assert_eq!(
        difference("", "hook z\nhook a"),
        "the host declares the hook 'z', which the scripts were built without"
    );
}
