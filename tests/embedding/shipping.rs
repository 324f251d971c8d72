//! Declarations files, and objects that do not fit their host.

use super::fixture::{assert_fails, built_only, is_alone, link};
use cogc::ErrorKind::{Declaration, Load};
use cogc::{Build, Engine, Result};

fn declare(engine: &Engine) -> Result<()> {
    engine.typed_leaf("/// Twice as much.\nfn twice(n: int) -> int", |n: i64| n * 2)?;
    engine.constant("LIVES", 3)
}

const SOURCE: &str = "var lives = twice(LIVES)";

#[test]
#[cfg(feature = "cli")]
fn the_command_reads_a_declarations_file() {
    built_only(|way| {
        let engine = Engine::new();
        declare(&engine)?;
        way.write("host.cogd", &engine.declarations());
        way.write("broken.cogd", "fn a()\nfn b(");
        way.write("main.cog", SOURCE);
        way.write("typo.cog", "twise(1)");
        let cogc = |line: &str| {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cogc"));
            let output = command.args(line.split(' ')).current_dir(way.path("")).output().unwrap();
            (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
        };
        assert_eq!(cogc("check main.cog --declarations host.cogd"), (0, String::new()));
        for (line, words) in [
            ("check main.cog", "twice"),
            ("check typo.cog --declarations host.cogd", "did you mean 'twice'?"),
            ("check main.cog --declarations broken.cogd", "broken.cogd:2"),
            ("build main.cog --declarations host.cogd -o game", "--emit"),
        ] {
            let (status, report) = cogc(line);
            assert!(status == 2 && report.contains(words), "{line}: {report}");
        }
        assert_eq!(cogc("build main.cog --declarations host.cogd --emit obj -o main.o"), (0, String::new()));
        let shipped = Engine::linked(link(&way.path("main.o")));
        declare(&shipped)?;
        assert_eq!(shipped.load("./main.cog")?.global("lives"), Some(6.into()));
        Ok(())
    });
}

#[test]
fn a_built_game_needs_no_source_and_has_no_compiler() {
    built_only(|way| {
        let (main, object) = (way.write("main.cog", SOURCE), way.path("main.o"));
        let mut build = Build::new();
        assert_fails(build.write_object(&object), Load, "no scripts");
        assert_fails(
            build.script(&main).declarations_file(way.path("no.cogd")).write_object(&object),
            Declaration,
            "no.cogd",
        );
        build
            .declarations_file(way.write("host.cogd", "const LIVES = 3\nleaf fn twice(n: int) -> int"))
            .write_object(&object)?;
        std::fs::remove_file(&main).unwrap();
        let engine = Engine::linked(link(&object));
        declare(&engine)?;
        assert_eq!(engine.load(&main)?.global("lives"), Some(6.into()));
        assert_fails(engine.load(way.write("other.cog", "")), Load, "not among the scripts");
        assert_fails(engine.load_source("text", ""), Load, "no compiler");
        Ok(())
    });
}

#[test]
fn an_object_built_against_other_declarations_is_refused() {
    built_only(|way| {
        let main = way.write("main.cog", SOURCE);
        let scripts = link(&way.object(&[&main], &declare)?);
        let engine = Engine::linked(scripts);
        engine.constant("LIVES", 3)?;
        assert_fails(engine.load(&main), Load, "the function 'twice', which the host does not declare");
        engine.typed_leaf("fn twice(n: int) -> int", |n: i64| n * 2)?;
        engine.load(&main)?;

        let engine = Engine::linked(scripts);
        engine.typed_leaf("fn twice(n: int) -> int", |n: i64| n * 2)?;
        engine.constant("LIVES", 4)?;
        assert_fails(engine.load(&main), Load, "'const LIVES = 3', but the host declares 'const LIVES = 4'");

        let engine = Engine::linked(scripts);
        declare(&engine)?;
        engine.function("fn extra()", |_| ())?;
        assert_fails(engine.load(&main), Load, "'extra', which the scripts were built without");
        Ok(())
    });
}

#[test]
fn an_object_built_for_another_runtime_is_refused() {
    built_only(|way| {
        let main = way.write("main.cog", SOURCE);
        let (object, mark) = (way.object(&[&main], &declare)?, cogc::abi::version_mark());
        let mut bytes = std::fs::read(&object).unwrap();
        let start = bytes.windows(mark.len()).position(|window| window == mark).unwrap();
        bytes[start..][..5].copy_from_slice(b"9.8.7");
        std::fs::write(&object, bytes).unwrap();
        let engine = Engine::linked(link(&object));
        declare(&engine)?;
        assert_fails(engine.load(&main), Load, "built for runtime version 9.8.7");
        assert_fails(engine.load(&main), Load, concat!("this one is version ", env!("CARGO_PKG_VERSION")));
        Ok(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_build_scripts_library_runs_without_writable_code() {
    let folder = tempfile::tempdir().unwrap();
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let cargo = [("OUT_DIR", folder.path().to_str().unwrap()), ("TARGET", &target), ("HOST", &target)];
    if !is_alone("a_build_scripts_library_runs_without_writable_code", &cargo) {
        return;
    }
    built_only(|way| {
        let (main, declared) = (way.write("main.cog", SOURCE), Engine::new());
        declare(&declared)?;
        Build::new().declarations_of(&declared).script(&main).compile()?;
        let library = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("libcog_scripts.a");
        let engine = Engine::linked(link(&library));
        declare(&engine)?;
        assert_eq!(engine.load(&main)?.global("lives"), Some(6.into()));
        for line in std::fs::read_to_string("/proc/self/maps").unwrap().lines() {
            let columns: Vec<&str> = line.split_whitespace().collect();
            assert!(!columns[1].contains('x') || (!columns[1].contains('w') && columns.len() > 5), "{line}");
        }
        Ok(())
    });
}
