//! GSC on the command line: whole mods, and input that is bad, deep or large.

use super::project::{EXECUTABLE, Project, finish};
use std::process::Command;

fn script(source: impl AsRef<[u8]>) -> Project {
    Project::new("").with("main.gsc", source)
}

#[test]
fn a_whole_mod_is_checked_from_its_folder_or_one_above() {
    let project = Project::new("")
        .with("mod/Maps/MP/Util.GSC", "twice(x) { return x * 2; }\r\nbroken() { return helth; }")
        .with("mod/maps/mp/sd.gsc", "#include MAPS\\mp\\util;\nmain() { twice(1); maps\\mp\\utl::twice(1); }");
    for folder in ["mod", "."] {
        let outcome = project.cogc(&["check", folder]);
        outcome.has_status(2).says("Util.GSC:2:19").says("did you mean 'maps\\mp\\util'?");
        assert_eq!(outcome.stderr.matches("error:").count(), 2, "{outcome:?}");
    }
    let project = project.with("mod/Maps/MP/Util.GSC", "twice(x) { self giveweapon(x); }");
    project.cogc(&["check", "mod"]).has_status(2).says("--externs late");
    assert_eq!(project.cogc(&["check", "mod", "--externs", "late"]).has_status(0).stderr, "");
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_read_is_reported_and_the_rest_are_checked() {
    let project = Project::new("")
        .with("mod/.hidden.gsc", "not a script")
        .with("mod/main.gsc", "main() { lost::f(); }")
        .with("mod/wrong.gsc", "f() { return helth; }");
    for link in ["mod/lost.gsc", "mod/.#main.gsc"] {
        std::os::unix::fs::symlink("nowhere", project.path(link)).unwrap();
    }
    assert!(Command::new("mkfifo").arg(project.path("mod/pipe.gsc")).status().unwrap().success());
    let outcome = project.cogc(&["check", "mod"]);
    outcome.has_status(2).says("no file mod/lost.gsc").says("mod/pipe.gsc is not a file").says("'helth'");
    assert_eq!(outcome.stderr.matches("error:").count(), 3, "{outcome:?}");
    project.cogc(&["run", "mod/main.gsc", "--externs", "late"]).has_status(2).says("no file mod/lost.gsc");
}

#[test]
fn mods_that_lie_side_by_side_use_their_own_files_first() {
    let project = Project::new("")
        .with("a/maps/util.gsc", "old() { maps\\util::old(); }")
        .with("a/maps/stock.gsc", "f() { }")
        .with("b/maps/util.gsc", "new() { maps\\util::new(); maps\\stock::f(); }");
    assert_eq!(project.cogc(&["check", "."]).has_status(0).stderr, "");
}

#[test]
fn a_name_cannot_be_both_defined_and_included() {
    let project =
        script("#include a;\n#include b;\nown() { }").with("a.gsc", "own() { } twin() { }").with("b.gsc", "Twin() { }");
    project
        .cogc(&["check", "main.gsc"])
        .has_status(2)
        .says("'own' already defined in a.gsc")
        .says("'twin' already defined in a.gsc");
}

#[test]
fn wrong_command_lines_are_refused() {
    let project = script("mian() { }");
    project.cogc(&["check", "main.gsc"]).has_status(0);
    project.cogc(&["run", "main.gsc"]).has_status(2).says("no function main()");
    project.cogc(&["run", "main.gsc", "--root", "absent"]).has_status(2).says("the root absent is not a folder");
    project.cogc(&["run", "main.gsc", "--dialect", "cod3"]).has_status(2).says("cod4");
    project.cogc(&["run", "game.cog", "--lenient"]).has_status(2).says("only for .gsc files");
}

#[test]
fn an_executable_keeps_its_switches_and_takes_variables() {
    let project = script("main() { println(getdvarint(\"Lives\") / 0, getdvar(\"name\")); }");
    project.cogc(&["build", "main.gsc", "--dialect", "cod4", "--lenient", "-o", EXECUTABLE]).has_status(0);
    let outcome = finish(Command::new(project.path(EXECUTABLE)).args(["--", "+set", "NAME", "Price"]));
    outcome.has_status(0).prints("0Price\n").says("warning: main.gsc:1: divide by 0");
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_not() {
    let nested = |open: &str, middle: &str, close: &str, depth: usize| {
        [&open.repeat(depth), middle, &close.repeat(depth)].concat()
    };
    let shapes = |depth: usize| {
        let values = [("(", ")"), ("!", ""), ("- ", ""), ("1 + (", ")"), ("f(", ")"), ("", " f()")];
        let values = values.map(|(open, close)| format!("x = {};", nested(open, "x", close, depth)));
        let statements = [("{", "}"), ("if (x) ", ""), ("while (x) ", ""), ("if (x) { x = 1; } else {", "}")];
        let statements = statements.map(|(open, close)| nested(open, "x = 0;", close, depth));
        let places = [".a", "[0]"].map(|step| format!("x{} = 1;", step.repeat(depth)));
        [&values[..], &statements, &places]
            .concat()
            .into_iter()
            .map(|body| format!("f(x) {{ {body} }} main() {{ if (0) f(1); }}"))
    };
    for source in shapes(20_000) {
        script(source).cogc(&["run", "main.gsc"]).has_status(2).says("nested too deeply");
    }
    for source in shapes(200) {
        script(source).cogc(&["run", "main.gsc"]).has_status(0);
    }
    let choices: String = (0..2000).map(|i| format!("if (n == {i}) println({i}); else ")).collect();
    let source =
        format!("main() {{ n = gettime(){}; if (n{}) {choices}; }}", " + 1".repeat(1999), " && n".repeat(2000));
    script(source).cogc(&["run", "main.gsc"]).has_status(0).prints("1999\n");
}

#[test]
fn damaged_files_get_reports_and_never_a_crash() {
    let whole = include_bytes!("../language/gsc/values/lazy_copies.gsc");
    let (mut project, mut seed) = (Project::new(""), 1usize);
    let mut below = |top: usize| {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        (seed >> 8) % top
    };
    for index in 0..400 {
        let mut bytes = whole[..if index % 4 == 0 { below(whole.len()) + 1 } else { whole.len() }].to_vec();
        for _ in 0..=index % 7 {
            let (at, noise) = (below(bytes.len()), b"{}()[]\";,.#/\\&%:=\0\xE9\n a1");
            bytes[at] = noise[below(noise.len())];
        }
        project = project.with(&format!("mod/{index}.gsc"), bytes);
    }
    let outcome = project.cogc(&["check", "mod"]);
    assert!(outcome.has_status(2).stderr.ends_with("more\n") && !outcome.stderr.contains("panicked"), "{outcome:?}");
    script([0x7F, b'E', 0, 1, 0xFF].repeat(50_000)).cogc(&["check", "main.gsc"]).has_status(2).says("main.gsc:1");
}

/// A copy at each turn would take hours.
#[test]
fn appending_in_a_loop_is_linear() {
    let source = "last(list) { return list[list.size - 1]; }
        add(list, item) { list[list.size] = item; return list; }
        main() {
            a[0] = 0; b = []; level.c[0] = 0; d[\"rows\"] = [];
            for (i = 1; i < 200000; i++) {
                a[a.size] = last(a) + 1;
                b = add(b, i);
                if (i % 50000 == 0) resettimeout();
                level.c[level.c.size] = last(level.c) + 1;
                d[\"rows\"][i] = i;
            }
            println(last(a), \" \", b.size, \" \", last(level.c), \" \", d[\"rows\"].size);
        }";
    script(source).cogc(&["run", "main.gsc"]).has_status(0).prints("199999 199999 199999 199999\n");
}
