//! The commands that only describe: `cogc check --format json` and `--deny-warnings`, `completions` and `doc`.

use super::project::Project;
use serde_json::{Value, json};

/// The first version of the format, which later ones may only add to.
#[test]
fn json_lists_every_report_with_its_place() {
    let project = Project::new("var health = 1\r\nprint(\"é\", helth)\r\nscroe = 2\r\n");
    let outcome = project.cogc(&["check", "--format", "json", "game.cog", "gone.cog"]);
    assert_eq!((outcome.status, &*outcome.stderr), (2, ""));
    let expected = json!({ "version": 1, "errors": 2, "warnings": 1, "diagnostics": [
        {
            "severity": "error", "message": "'helth' is not defined, did you mean 'health'?", "help": null,
            "file": "game.cog", "line": 2, "column": 12, "end_line": 2, "end_column": 17,
        },
        {
            "severity": "warning", "message": "'scroe' was never declared with var",
            "help": "assigning to it makes it a variable of the whole script",
            "file": "game.cog", "line": 3, "column": 1, "end_line": 3, "end_column": 6,
        },
        {
            "severity": "error", "message": "there is no file gone.cog", "help": null,
            "file": null, "line": null, "column": null, "end_line": null, "end_column": null,
        },
    ]});
    assert_eq!(serde_json::from_str::<Value>(&outcome.stdout).unwrap(), expected);
}

#[test]
fn deny_warnings_fails_on_a_warning_and_only_then() {
    let project = Project::new("scroe = 2").with("clean.cog", "print(1)");
    project.cogc(&["check", "game.cog"]).has_status(0).says("warning: 'scroe'");
    project
        .cogc(&["check", "--deny-warnings", "game.cog"])
        .has_status(2)
        .says("warning: 'scroe'")
        .says("--deny-warnings");
    project.cogc(&["check", "--deny-warnings", "--format", "json", "game.cog"]).has_status(2);
    let clean = project.cogc(&["check", "--deny-warnings", "--format", "json", "clean.cog"]);
    assert_eq!(serde_json::from_str::<Value>(&clean.has_status(0).stdout).unwrap()["diagnostics"], json!([]));
}

#[test]
fn the_project_file_names_the_hosts_declarations() {
    let project = Project::new("").with("ai/guard.cog", "track(1)").with("api/host.cogd", "fn track(x)");
    let project = project.with("cog.toml", "declarations = \"api/host.cogd\"");
    project.cogc(&["check", "--deny-warnings", "ai/guard.cog"]).has_status(0);
    project.with("cog.toml", "\ndeclarations = 3").cogc(&["check", "ai/guard.cog"]).has_status(2).says("cog.toml:2");
}

#[test]
fn a_module_is_checked_from_the_root_that_the_editor_finds() {
    let project =
        Project::new("use ai.guard").with("ai/guard.cog", "use util\nutil.help()").with("util.cog", "fn help() { }");
    project.cogc(&["check", "ai/guard.cog"]).has_status(0);
    // One that finds its modules beside it is a project of its own.
    let project = project.with("ai/demo.cog", "use props").with("ai/props.cog", "");
    project.cogc(&["check", "ai/demo.cog"]).has_status(0);
}

#[test]
fn the_project_file_stands_in_for_gsc_flags() {
    let project =
        Project::new("").with("mod/map.gsc", "main() { waittillframeend; }").with("mod/host.cogd", "fn track(x)");
    let project = project.with("mod/cog.toml", "declarations = \"host.cogd\"\n[gsc]\ndialect = \"cod1\"");
    for command in ["check", "run"] {
        project.cogc(&[command, "mod/map.gsc"]).has_status(2).says("waittillframeend");
        project.cogc(&[command, "mod/map.gsc", "--dialect", "cod2"]).has_status(0);
    }
    let project = project.with("mod/map.gsc", "main() { track(1); }");
    project.cogc(&["check", "mod"]).has_status(0);
    let project = project.with("mod/cog.toml", "[gsc]\ndialekt = 4");
    project.cogc(&["check", "mod"]).has_status(2).says("cog.toml:2: 'dialekt' is not a setting of [gsc], did you mean");
}

#[test]
fn each_shell_gets_a_script_that_knows_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let outcome = Project::new("").cogc(&["completions", shell]);
        assert!(outcome.has_status(0).stdout.contains("deny-warnings"), "{shell}");
    }
}

const HOST: &str = "/// A vessel.\ntype Ship\nget Ship::hp -> int\nset Ship::hp\n/// Port | starboard,\n/// or both.\n\
    fn Ship::fire(side = \"`|\")\nconst GRAVITY = 9.8\nfn hud.flash!(colour)\nhook on_hit";

#[test]
fn a_hosts_api_comes_before_the_built_ins() {
    let project = Project::new("").with("host.cogd", HOST);
    project.cogc(&["doc", "--declarations", "host.cogd", "-o", "api.md"]).has_status(0).prints("");
    let expected = "# The host's API

## Global

| Written as | Does or gives |
|---|---|
| `const GRAVITY = 9.8` |  |

## Ship

A vessel.

| Written as | Does or gives |
|---|---|
| `hp: int` | It can be assigned. |
| `` fire(side = \"`\\|\") `` | Port \\| starboard, or both. |

## Commands

| Written as | Does or gives |
|---|---|
| `hud.flash! colour` |  |

## Hooks

The host calls a script's functions of these names.

- `on_hit`

# Built-ins
";
    let page = String::from_utf8(project.read("api.md")).unwrap();
    assert!(page.starts_with(expected), "{page}");
    project.cogc(&["doc", "--declarations", "host.cogd", "-o", "host.cogd"]).has_status(2).says("cannot be the output");
}

#[test]
fn a_name_gives_only_its_entries() {
    let project =
        Project::new("").with("host.cogd", "fn hud.flash!(colour)").with("cog.toml", "declarations = 'host.cogd'");
    for (name, usage) in
        [("clamp", "clamp(x, lo, hi)"), ("math.pow", "math.pow("), ("arrays", "filter(keeps)"), ("hud", "hud.flash!")]
    {
        let outcome = project.cogc(&["doc", name]);
        assert!(outcome.has_status(0).stdout.contains(usage) && !outcome.stdout.contains("Scene"), "{outcome:?}");
    }
    project.cogc(&["doc", "clmap"]).has_status(2).says("did you mean 'clamp'");
}
