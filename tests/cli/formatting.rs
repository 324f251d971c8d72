//! `cogc fmt`. The style itself is tested beside the formatter.

use super::project::Project;

const MESSY: &str = "var a=1;print( a )// one\n";
const TIDY: &str = "var a = 1; print(a)  // one\n";

#[test]
fn check_lists_what_would_change_and_fmt_changes_it() {
    let project = Project::new(MESSY).with("more/tidy.cog", TIDY).with("more/other.cog", MESSY);
    project.cogc(&["fmt", "--check", "game.cog", "more/tidy.cog"]).has_status(1).prints("game.cog is not formatted\n");
    assert_eq!(project.read("game.cog"), MESSY.as_bytes());

    project.cogc(&["fmt", "."]).has_status(0).prints("");
    assert_eq!([project.read("game.cog"), project.read("more/other.cog")], [TIDY.as_bytes(); 2]);
    project.cogc(&["fmt", "--check", "."]).has_status(0).prints("");
    assert_eq!(project.file_names(), ["game.cog", "more"]);
}

#[test]
fn a_file_with_mistakes_is_left_and_the_others_are_formatted() {
    for (text, mistake) in [("var  a = (1\n", "never closed"), ("print( helth )\n", "'helth' is not defined")] {
        let project = Project::new(text).with("other.cog", MESSY);
        project.cogc(&["fmt", "game.cog", "other.cog"]).has_status(2).says(mistake).says("game.cog:1:");
        assert_eq!([project.read("game.cog"), project.read("other.cog")], [text.as_bytes(), TIDY.as_bytes()]);
    }
    Project::new(b"print( \"caf\xE9\" )").cogc(&["fmt", "--syntax-only", "game.cog"]).has_status(2).says("encoding");
    Project::new("").cogc(&["fmt", "gone.cog"]).has_status(2).says("there is no file gone.cog");
}

#[test]
fn a_hosts_names_need_its_declarations_or_syntax_only() {
    let project = || Project::new("track( 1 )\n").with("host.cogd", "fn track(x)\n");
    project().cogc(&["fmt", "--check", "game.cog"]).has_status(2).says("--syntax-only");
    project().cogc(&["fmt", "--check", "--syntax-only", "game.cog"]).has_status(1);
    project().cogc(&["fmt", "--check", "--declarations", "host.cogd", "game.cog"]).has_status(1);
    project().with("cog.toml", "declarations = \"host.cogd\"").cogc(&["fmt", "--check", "game.cog"]).has_status(1);
}

#[test]
fn a_module_is_formatted_without_a_project_file() {
    let project = Project::new("use units.archer").with("army.cog", "oops(").with("units/archer.cog", "use  army");
    project.cogc(&["fmt", "units/archer.cog"]).has_status(0);
    assert_eq!(project.read("units/archer.cog"), b"use army\n");
    project.with("deep/er/bow.cog", "use army").cogc(&["fmt", "deep/er/bow.cog"]).has_status(0);
}

#[test]
fn the_encoding_and_the_line_ends_stay() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let (before, after) = ("\u{feff}var é=1\r\nprint( é )", "\u{feff}var é = 1\r\nprint(é)\r\n");
    for (before, after) in [(Vec::from(before), Vec::from(after)), (utf16(before), utf16(after))] {
        let project = Project::new(before);
        project.cogc(&["fmt", "game.cog"]).has_status(0);
        assert_eq!(project.read("game.cog"), after);
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_script_stays_executable() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(MESSY);
    std::fs::set_permissions(project.path("game.cog"), PermissionsExt::from_mode(0o750)).unwrap();
    symlink("game.cog", project.path("link.cog")).unwrap();
    project.cogc(&["fmt", "link.cog"]).has_status(0);
    assert!(project.path("link.cog").is_symlink());
    assert_eq!(project.read("game.cog"), TIDY.as_bytes());
    assert_eq!(project.path("game.cog").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}
