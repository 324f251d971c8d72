//! Programs are compiled apart and linked into one world.

use super::link;
use crate::cog::tests::compile_for;
use crate::ir::{self, Constant, FunctionId, LayoutId, LayoutKind, Op, Program, UnitId};

type File<'t> = (&'t str, &'t str);

const ARMY: File = (
    "army",
    "var recruits = []\n\
     behavior Armed { var ammo = [1].map(n => n)\n fn fire() { return self is Armed } }\n\
     class Unit with Armed { var next: Unit? }\n\
     fn enlist() { recruits.push(Unit()); return print }",
);

fn compiled(host: &str, files: &[File]) -> Program {
    let outcome = compile_for(host, files, false);
    outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics))
}

fn dumps(program: &Program) -> Vec<String> {
    let dump = |index| {
        let mut text = String::new();
        program.dump_function(FunctionId::new(index), &mut text);
        text
    };
    (0..program.functions.len()).map(dump).collect()
}

/// Also checks that the result is sound, and that what the world had is untouched.
fn load_for(world: &mut Program, host: &str, files: &[File]) -> UnitId {
    let (code, before) = (dumps(world), world.tables.clone());
    let unit = link(world, compiled(host, files));
    ir::verify(world).unwrap();
    let after = &world.tables;
    assert!(dumps(world).starts_with(&code));
    assert!(after.texts.starts_with(&before.texts) && after.constants.starts_with(&before.constants));
    assert_eq!(format!("{:?}", &after.layouts[..before.layouts.len()]), format!("{:?}", before.layouts));
    assert_eq!(format!("{:?}", &after.units[..before.units.len()]), format!("{:?}", before.units));
    unit
}

fn load(world: &mut Program, files: &[File]) -> UnitId {
    load_for(world, "", files)
}

fn top_level(world: &Program, unit: UnitId) -> impl Iterator<Item = &Op> {
    world.functions[world.tables.units[unit.index()].top_level.index()].ops().map(|(_, op)| op)
}

/// The layouts that the first `is` of a unit's top-level code admits.
fn admitted(world: &Program, unit: UnitId) -> &[LayoutId] {
    let rule = top_level(world, unit).find_map(|op| if let Op::Is { rule, .. } = op { Some(rule) } else { None });
    world.tables.types[rule.unwrap().index()].layouts.as_ref().unwrap()
}

fn names<'w>(world: &'w Program, layouts: &[LayoutId]) -> Vec<&'w str> {
    layouts.iter().map(|layout| &*world.tables.layout(*layout).name).collect()
}

fn unit_names(world: &Program) -> Vec<&str> {
    world.tables.units.iter().map(|unit| &*unit.name).collect()
}

fn count_functions(world: &Program, name: &str) -> usize {
    world.functions.iter().filter(|function| function.signature.name == name).count()
}

#[test]
fn linked_code_says_what_it_said_alone() {
    let source = "use army\nenum Mood { Calm, Cross }\nvar mood: Mood = \"Calm\"\n\
        class Tank with army.Armed { var hp: int = 3\n fn hit(by: float = 0.5) { self.hp -= by } }\n\
        fn run(m) { var n = 0; var add = () => n += 1\n for k, v in m { m[k] = v?.size or -n }\n\
        try { thread Tank().hit(m[7]) } catch { throw \"{n:3}\" }\n return [add() < 2, { a: max }, army.recruits] }";
    let files = [("b", source), ARMY];
    let without_ids = |dump: &String| {
        let pieces = dump.split('#').map(|piece| piece.trim_start_matches(|digit: char| digit.is_ascii_digit()));
        pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    let mut world = compiled("", &[("a", "var z: bool = true\nprint({ q: \"other\" }, 9.5)")]);
    let known = world.functions.len();
    load(&mut world, &files);
    let [mut linked, mut alone] = [&dumps(&world)[known..], &dumps(&compiled("", &files))[..]]
        .map(|dumps| dumps.iter().map(without_ids).collect::<Vec<_>>());
    linked.sort();
    alone.sort();
    assert_eq!(linked, alone);
    assert_eq!(world.tables.files[world.functions[known].code[0].place.file.index()], "b.cog");
    let hit = world.functions.iter().find(|function| function.signature.name == "hit").unwrap();
    assert_eq!(world.tables.types[hit.hints[0].unwrap().index()].name, "float");
}

#[test]
fn loading_a_script_again_adds_nothing() {
    let (mut world, files) = (Program::default(), [("a", "use army\nprint(army.enlist() is army.Armed)"), ARMY]);
    let first = load(&mut world, &files);
    let before = (format!("{:?}", world.tables), world.functions.len());
    assert_eq!(load(&mut world, &files), first);
    assert_eq!((format!("{:?}", world.tables), world.functions.len()), before);
}

#[test]
fn a_module_has_one_state_and_one_identity_for_its_classes() {
    let script = "use army\nprint(army.recruits[0] is army.Unit, army.enlist, print)";
    let mut world = compiled("", &[("a", script), ARMY]);
    let functions = world.functions.len();
    let second = load(&mut world, &[("b", &format!("class Own {{ }}\n{script}")), ARMY]);
    assert_eq!(unit_names(&world), ["a", "army", "b"]);
    assert_eq!(admitted(&world, second), admitted(&world, UnitId(0)));
    assert!(top_level(&world, second).any(|op| matches!(op, Op::ModuleState { unit: UnitId(1), .. })));
    // Its top-level code and its constructor; none of the module's lambdas, and no second wrapper of `print`.
    assert_eq!(world.functions.len(), functions + 2);
}

#[test]
fn a_behavior_is_a_type_of_every_class_that_has_it() {
    let mut world = Program::default();
    let asker = load(&mut world, &[("a", "use army\nprint(1 is army.Armed)"), ARMY]);
    load(&mut world, &[("b", "use army\nclass Tank with army.Armed { }"), ARMY]);
    let late = load(&mut world, &[("c", "use army as x\nclass Jeep with x.Armed { }\nprint(1 is x.Armed?)"), ARMY]);
    assert_eq!(names(&world, admitted(&world, asker)), ["Unit", "Tank", "Jeep"]);
    assert_eq!(admitted(&world, late), admitted(&world, asker));
    assert_eq!(count_functions(&world, "fire"), 1);
}

#[test]
fn a_class_does_not_share_the_type_of_a_behavior_that_only_it_has() {
    let (mut world, one) = (Program::default(), ("one", "behavior T { }"));
    let two = ("two", "use one\nclass T with one.T { }");
    load(&mut world, &[("a", "use one as m\nuse two\nprint(1 is m.T)"), one, two]);
    let asker = load(&mut world, &[("b", "use two as m\nprint(1 is m.T)"), one, two]);
    load(&mut world, &[("c", "use one\nclass Other with one.T { }"), one]);
    assert_eq!(names(&world, admitted(&world, asker)), ["T"]);
}

#[test]
fn a_changed_module_is_new_and_so_are_its_users() {
    let (main, middle) = (("a", "use middle\nuse apart"), ("middle", "use base\nclass C with base.B { }"));
    let files = |base| [main, middle, ("apart", ""), ("base", base)];
    let (old, new) = ("use middle\nbehavior B { }", "use middle\nbehavior B { fn init(n) { } }");
    let mut world = compiled("", &files(old));
    let changed = load(&mut world, &files(new));
    assert_eq!(unit_names(&world), ["a", "middle", "apart", "base", "a", "middle", "base"]);
    assert_eq!((load(&mut world, &files(old)), load(&mut world, &files(new))), (UnitId(0), changed));
    assert_eq!(world.tables.files.len(), 4);
}

#[test]
fn a_role_is_part_of_what_a_unit_is() {
    let mut world = compiled("", &[ARMY]);
    load(&mut world, &[("a", "use army\nScene.spawn(\"x\", { script: \"army\" })"), ARMY]);
    let roles: Vec<_> = world.tables.units.iter().map(|unit| (&*unit.name, unit.is_module)).collect();
    assert_eq!(roles, [("army", false), ("a", false), ("army", true)]);
}

#[test]
fn what_a_later_stage_added_stays() {
    let mut world = compiled("", &[("a", "use army"), ARMY]);
    world.functions.push(world.functions[0].clone());
    world.tables.constants.push(Constant::Int(77));
    let state = world.tables.units[1].state;
    world.tables.layouts[state.index()].fields[1].wide = true;
    let second = load(&mut world, &[("b", "use army\nprint(army.recruits, 77)"), ARMY]);
    assert!(top_level(&world, second).any(|op| matches!(op, Op::GetSlot { layout, .. } if *layout == state)));
    assert_eq!(world.tables.constants.iter().filter(|constant| **constant == Constant::Int(77)).count(), 1);
}

#[test]
fn the_constants_of_a_long_array_stay_side_by_side() {
    let mut world = compiled("", &[("a", "print(3, \"last\")")]);
    let unit = load(&mut world, &[("b", "print([1, 2, 3, 4, 5, 6, 7, 8, \"last\"])")]);
    let Some(Op::ConstantArray { first, .. }) = top_level(&world, unit).nth(2) else { panic!() };
    let run = &world.tables.constants[first.index()..][..9];
    assert!((1..=8).map(Constant::Int).eq(run[..8].iter().copied()));
    assert!(matches!(run[8], Constant::Text(text) if world.tables.text(text) == "last"));
}

#[test]
fn a_host_may_declare_more_between_loads() {
    let (host, script) = ("type Ship\nfn track(p)", "print(1 is Ship, track)");
    let mut world = compiled(host, &[("a", script)]);
    let second = load_for(&mut world, &format!("{host}\ntype Dock\nget Dock::berths"), &[("b", script)]);
    let hosted = world.tables.layouts.iter().filter(|layout| layout.kind == LayoutKind::Host);
    assert_eq!(hosted.map(|layout| &*layout.name).collect::<Vec<_>>(), ["Ship", "Dock"]);
    assert_eq!(admitted(&world, second), admitted(&world, UnitId(0)));
    assert!(world.tables.texts.iter().any(|text| text == "berths"));
    assert_eq!((world.tables.host.functions.len(), count_functions(&world, "track")), (2, 1));
}
