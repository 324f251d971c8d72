//! `cogc lsp`, through the protocol.

mod neovim;

use super::editor::{Editor, spell};
use super::project::Project;
use serde_json::{Value, json};

const HOST: &str = "/// A vessel.\ntype Ship\nget Ship::hp -> int\n/// Shoots.\nfn Ship::fire(target, power: int = 1)\n\
    fn fleet.flagship() -> Ship\nfn hud.flash!(colour, times)\nhook on_hit";
const ARMY: &str = "/// Adds a soldier.\nfn recruit(name, rank = 1) { return Soldier(name) }\n\
    class Soldier {\n    var name\n    fn init(name) { self.name = name }\n    fn salute() { }\n}\n";
const ENEMY: &str = "behavior Hurts { var hp = 10; fn hurt(amount) { self.hp -= amount } }\n\
    class Enemy with Hurts {\n    /// Metres a second.\n    var speed = 1.5\n}\nvar enemies = [Enemy()]\n";

fn editor() -> Editor {
    let project = Project::new("").with("cog.toml", "declarations = \"host.cogd\"").with("host.cogd", HOST);
    Editor::new(project.with("units/army.cog", ARMY))
}

#[test]
fn the_life_of_a_server() {
    let mut editor = Editor::before_initializing(Project::new(""));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    assert_eq!(editor.request("initialize", json!({}))["result"]["capabilities"]["hoverProvider"], true);
    editor.send("{ not json");
    assert_eq!(editor.receive()["error"]["code"], -32700);
    editor.notify("textDocument/didChange", json!(3));
    assert_eq!(editor.request("textDocument/hover", json!([]))["error"]["code"], -32602);
    assert_eq!(editor.request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.close(), 0);
    assert_eq!(Editor::new(Project::new("")).close(), 1);
}

#[test]
fn a_plain_editor_gets_plain_answers() {
    let mut editor = Editor::before_initializing(Project::new(""));
    assert_eq!(editor.request("initialize", json!({}))["result"]["capabilities"]["renameProvider"], true);
    assert_eq!(editor.ask("signatureHelp", "clamp(¦")["signatures"][0]["parameters"][1]["label"], "lo");
    assert_eq!(editor.ask("documentSymbol", "class A { var hp }")[1]["containerName"], "A");
}

#[test]
fn mistakes_follow_the_keys_and_count_utf16() {
    let (mut editor, name) = (editor(), "my café.cog");
    editor.show(name, "\u{feff}var health = fleet.flagship()\r\n\rprint(\"🍮é\", helth)\r\n");
    assert_eq!(editor.mistakes(name), ["2:13-18 'helth' is not defined, did you mean 'health'?"]);
    let at = |line: u32, from: u32, to: u32| json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } });
    editor.change(name, json!([{ "range": at(2, 15, 15), "text": "a" }]));
    assert_eq!(editor.mistakes(name), [""; 0]);
    editor.change(name, json!([{ "range": at(0, 1, 1), "text": "oops; " }, { "range": at(2, 19, 999), "text": "" }]));
    assert_eq!(editor.mistakes(name), ["0:1-5 'oops' is not defined", "2:5-6 this '(' is never closed"]);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(name) } }));
    assert_eq!(editor.mistakes(name), [""; 0]);
}

#[test]
fn a_mistake_in_the_hosts_file_does_not_make_its_names_unknown() {
    let mut editor = editor();
    editor.show("game.cog", "fleet.flagship()");
    assert_eq!(editor.mistakes("game.cog"), [""; 0]);
    std::fs::write(editor.project.path("host.cogd"), format!("{HOST}\noops")).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    let mistakes = editor.mistakes("game.cog");
    assert!(mistakes.len() == 1 && mistakes[0].contains("host.cogd:9"), "{mistakes:?}");
}

#[test]
fn gsc_and_q0lang_have_mistakes_too() {
    let mut editor = Editor::new(Project::new("").with("util.gsc", "help() { }"));
    editor.show("map.gsc", "main()\r\n{\r\n\tprintln(\"é🍮\" + gone);\r\n\tutil::help();\r\n}");
    assert!(matches!(&editor.mistakes("map.gsc")[..], [only] if only.starts_with("2:17-21 ") && only.contains("gone")));
    editor.show("map.gsc", "main() { util::help(); }");
    assert_eq!(editor.mistakes("map.gsc"), [""; 0]);
    editor.show("frame.q0l", "x = 1\r\ny = \"é🍮\";");
    assert_eq!(editor.mistakes("frame.q0l"), ["1:9-10 q0lang has no ';': write one statement to a line"]);
}

#[test]
fn gsc_is_checked_as_its_project_says() {
    let script = "main() {\n    util::help();\n    gone(1);\n}";
    let mistakes = |settings: &str| {
        let project = Project::new("").with("cog.toml", settings).with("lib/util.gsc", "help() { }");
        let mut editor = Editor::new(project.with("map.gsc", script));
        editor.show("map.gsc", script);
        let (shown, checked) = (editor.mistakes("map.gsc"), editor.project.cogc(&["check", "map.gsc"]));
        (shown.iter().map(|mistake| mistake[..1].to_owned()).collect::<String>(), checked.status)
    };
    assert_eq!(mistakes(""), (String::new(), 2));
    assert_eq!(mistakes("[gsc]"), ("12".into(), 2));
    assert_eq!(mistakes("[gsc]\nroots = [\"lib\"]"), ("2".into(), 2));
    assert_eq!(mistakes("[gsc]\nexterns = \"late\""), (String::new(), 0));
}

#[test]
fn an_unsaved_module_changes_the_mistakes_of_its_users() {
    let mut editor = editor();
    editor.show("game.cog", "use units.army\narmy.recruit(\"Ada\")");
    assert_eq!(editor.mistakes("game.cog"), [""; 0]);
    editor.show("units/army.cog", "fn recruit() { oops() }");
    assert_eq!(
        editor.mistakes("game.cog"),
        ["1:0-12 army.recruit takes 0 arguments, got 1", "0:0-0 army.cog:1: 'oops' is not defined"]
    );
}

#[test]
fn completion_knows_what_is_before_the_dot() {
    let mut editor = editor();
    let long_chain = format!("enemies{}.last().¦", ".copy()".repeat(40));
    // The text, what comes first, and what must not be there.
    let cases = [
        ("fn f() {\n    var e = Enemy()\n    e.¦\n}", "speed hp hurt", "push"),
        ("fn f(e: Enemy) {\n    if e.sp¦", "speed hp hurt", "push"),
        ("var near = enemies.filter(e => e.¦", "speed hp hurt", "push"),
        ("for e in enemies.filter(e => e.¦) { }", "speed hp hurt", "push"),
        ("print(\"é {enemies.find(e => true)?.¦}\")", "speed hp hurt", "push"),
        (&long_chain, "speed hp hurt", "push"),
        ("class A { var a; fn f() { self.¦ } }", "a f", "speed"),
        ("var m = { one: 1, two: enemies }\nm.two[0].¦", "speed", "one"),
        ("var m = { one: 1, two: 2 }\nm.¦", "one two", "speed"),
        ("use units.army\narmy.¦", "recruit Soldier", "speed"),
        ("use units.army\narmy.recruit(1).¦", "name init salute", "speed"),
        ("enum Mood { Calm, Cross }\nMood.¦", "Calm Cross", "speed"),
        ("fleet.flagship().¦", "fire hp", "speed"),
        ("hud.¦", "flash!", "speed"),
        ("use units.¦", "army", "speed"),
        ("fn ¦", "on_hit", "print"),
        ("var x: ¦", "Hurts Enemy Ship", "enemies"),
        ("fn f(a) {\n    var b = 1\n    { var gone }\n    ¦\n    var later\n}", "b a Hurts", "gone later"),
        ("// enemies.¦", "", "length"),
        ("print(\"enemies.¦\")", "", "length"),
    ];
    for (text, first, absent) in cases {
        let found = editor.ask("completion", &format!("{ENEMY}{text}"));
        let labels: Vec<&str> = found.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect();
        assert!(labels.starts_with(&first.split_whitespace().collect::<Vec<_>>()), "{text}: {labels:?}");
        assert!(!absent.split(' ').any(|name| labels.contains(&name)), "{text}: {labels:?}");
    }
    for (text, wanted) in
        [("math.¦", "sqrt"), ("\"a\".¦", "length"), ("[1].¦", "filter"), ("self.¦", "position"), ("wh¦", "while")]
    {
        let found = editor.ask("completion", text);
        assert!(found.as_array().unwrap().iter().any(|item| item["label"] == wanted), "{text}: {found}");
    }
}

#[test]
fn hover_has_docs_and_predicted_types() {
    let mut editor = editor();
    let cases = [
        ("print(ene¦mies)", "var enemies: array of Enemy  // predicted"),
        ("enemies[0].spe¦ed = 2.0", "var Enemy.speed: float  // predicted\n```\n\nMetres a second."),
        ("fn ha¦lf(n) { return n / 2 }\nhalf(3)\noops(", "fn half(n: int) -> float  // predicted"),
        ("fn f() {\n    var best¦ = null\n    for e in enemies { best = e }\n    best.\n}", "var best: Enemy?"),
        ("class A { fn f() { }; fn f() { var n¦ = 1 } }", "var n: int"),
        ("fn update(d¦t) { }", "dt: float"),
        ("const MO¦ST: int = 3", "const MOST: int = 3\n"),
        (
            "use units.army\narmy.rec¦ruit(\"Ada\")",
            "fn recruit(name: string, rank: int = 1) -> Soldier  // predicted\n```\n\nAdds a soldier.",
        ),
        ("math.sq¦rt(2)", "sqrt(x)\n```\n\nThe square root"),
        ("fleet.flagship().fi¦re(1)", "fire(target, power: int = 1)\n```\n\nShoots."),
        ("var s: Sh¦ip? = null", "Ship\n```\n\nA vessel."),
    ];
    for (text, wanted) in cases {
        let found = editor.ask("hover", &format!("{ENEMY}{text}"));
        assert!(found["contents"]["value"].as_str().is_some_and(|shown| shown.contains(wanted)), "{text}: {found}");
    }
    assert_eq!(editor.ask("hover", "print(1 ¦+ 2)"), Value::Null);
}

#[test]
fn signature_help_marks_the_argument() {
    let mut editor = editor();
    let cases = [
        ("use units.army\narmy.recruit(f(1, 2), [3, ¦", "rank = 1"),
        ("use units.army\narmy.Soldier(¦)", "name"),
        ("clamp(\n    1,\n    \"a, b\", ¦\n)", "hi"),
        ("print(1, 2, ¦", "values..."),
        ("hud.flash! 1, ¦", "times"),
        ("fn f() { enemies[0].hurt(¦ }", "amount"),
    ];
    for (text, wanted) in cases {
        let found = editor.ask("signatureHelp", &format!("{ENEMY}{text}"));
        let (signature, active) = (&found["signatures"][0], found["activeParameter"].as_u64().expect(text) as usize);
        let [from, to] = [0, 1].map(|end| signature["parameters"][active]["label"][end].as_u64().unwrap() as usize);
        assert_eq!(&signature["label"].as_str().unwrap()[from..to], wanted, "{text}");
    }
    assert_eq!(editor.ask("signatureHelp", "print(1)¦"), Value::Null);
}

#[test]
fn definitions_and_references_cross_modules() {
    let mut editor = Editor::new(
        Project::new("")
            .with("units/army.cog", ARMY)
            .with("other.cog", "use units.army as a\na.recruit(1).salute()")
            .with("v1.2/army.test.cog", "use units.army\narmy.recruit(3)")
            .with("apart/cog.toml", "")
            .with("apart/main.cog", "use units.army\narmy.recruit(1)"),
    );
    let mut places = |method: &str, text: &str| {
        let found = editor.ask(method, text);
        editor.places(&found)
    };
    assert_eq!(places("definition", "use units.army\narmy.recruit(1).sal¦ute()"), ["units/army.cog 5:7-13"]);
    assert_eq!(places("definition", "use uni¦ts.army"), ["units/army.cog 0:0-0"]);
    assert_eq!(places("definition", "var x = 1\nfn f() { var x = x¦ }"), ["game.cog 0:4-5"]);
    assert_eq!(
        places("definition", "fn f(x) {\r\n    if \"🍮\" == x y { var é = 1; print(é¦) }\r\n}"),
        ["game.cog 1:25-26"]
    );
    assert_eq!(
        places("references", "use units.army\nfn recruit() { army.recr¦uit(2) }"),
        ["game.cog 1:20-27", "other.cog 1:2-9", "v1.2/army.test.cog 1:5-12", "units/army.cog 1:3-10"]
    );
}

/// The text of `game.cog` afterwards and how many edits other files get, or why not.
fn renamed(editor: &mut Editor, marked: &str, name: &str) -> Result<(String, usize), String> {
    let found = editor.ask_with("rename", marked, json!({ "newName": name }));
    let mut changes = found["changes"].as_object().ok_or_else(|| found.to_string())?.clone();
    let mut lines: Vec<String> = marked.replace('¦', "").lines().map(str::to_owned).collect();
    for edit in changes.remove(&editor.uri("game.cog")).unwrap().as_array().unwrap().iter().rev() {
        let at = |end: &str, part: &str| edit["range"][end][part].as_u64().unwrap() as usize;
        lines[at("start", "line")].replace_range(at("start", "character")..at("end", "character"), name);
    }
    Ok((lines.join("\n"), changes.values().map(|edits| edits.as_array().unwrap().len()).sum()))
}

#[test]
fn rename_changes_every_use_and_no_other() {
    let project = Project::new("").with("units/army.cog", ARMY).with("slime.cog", "var size = 1\nfn split() { }");
    let mut editor =
        Editor::new(project.with("other.test.cog", "use units.army\nprint(army.recruit(1).name, { name: 1 }.name)"));
    // Each `@` is the old name, and is renamed.
    let cases = [
        ("x", "var x = 1\nfn f(@¦) { print(\"x {@}\", { x: @ }.x, x => x) } // x", 0),
        ("recruit", "use units.army\nfn recruit() { army.@¦(1) }", 2),
        ("name", "use units.army\nvar name = army.Soldier(1).@¦", 3),
        (
            "go",
            "behavior B { fn @¦() { } }\nclass C with B { fn @() { B.@(self) } }\nclass D { fn go() { } }\nC().@(); D().go()",
            0,
        ),
        ("go", "class C { fn @¦() { } }\nclass D { fn @() { } }\nfor it in [C(), D()] { it.@() }", 0),
        ("Idle", "enum S { @¦ }\nvar Idle: S = S.@", 0),
        ("C", "class @¦ { }\nfn f(c: @?) -> @ { return c is @ }", 0),
        ("size", "var e = Scene.spawn(\"s\", { script: \"slime\", state: { @: 2 } })\nprint(e.@¦)", 1),
        ("split", "Scene.spawn(\"s\", { script: \"slime\" }).send(\"@¦\", \"a\".split(\"\"))", 1),
    ];
    for (old, text, elsewhere) in cases {
        let expected = text.replace('¦', "").replace('@', "fresh");
        assert_eq!(renamed(&mut editor, &text.replace('@', old), "fresh"), Ok((expected, elsewhere)));
    }
    assert!(renamed(&mut editor, "fn f(a¦) { }\nfn g(b) { }", "b").is_ok());
}

#[test]
fn rename_refuses_to_change_what_a_script_means() {
    let mut editor = editor();
    let cases = [
        ("var a¦ = 1", "while", "cannot be a name"),
        ("var a¦ = 1", "b c", "cannot be a name"),
        ("pri¦nt(1)", "say", "built in"),
        ("fn upd¦ate() { }", "tick", "called by that name"),
        ("var a¦ = 1\nvar b = 2", "b", "declared twice"),
        ("var a¦ = 1\nfn f(b) { return a + b }", "b", "game.cog:2 would mean something else"),
        ("var b = 1\nfn f(a¦) { return a + b }", "b", "game.cog:2 would mean something else"),
        (
            "class A { var hp¦ }\nclass B { var hp }\nfn f(x) { return x.hp }",
            "life",
            "game.cog:3 may be this one or another",
        ),
    ];
    for (text, name, reason) in cases {
        let outcome = renamed(&mut editor, text, name);
        assert!(outcome.as_ref().is_err_and(|why| why.contains(reason)), "{text}: {outcome:?}");
    }
}

#[test]
fn symbols_and_formatting() {
    let mut editor = editor();
    let outline = editor.ask("documentSymbol", &format!("{ENEMY}fn half_typed(a,"));
    let names =
        |symbols: &Value| symbols.as_array().unwrap().iter().map(|symbol| symbol["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names(&outline), ["Hurts", "Enemy", "enemies", "half_typed"]);
    assert_eq!(names(&outline[0]["children"]), ["hp", "hurt"]);
    assert_eq!(
        (spell(&outline[1]["selectionRange"]), &outline[1]["range"]["end"]["line"]),
        ("1:6-11".to_owned(), &json!(4))
    );
    assert_eq!(names(&editor.request("workspace/symbol", json!({ "query": "sldr" }))["result"]), ["Soldier"]);

    let range = json!({ "start": { "line": 1, "character": 0 }, "end": { "line": 2, "character": 0 } });
    assert_eq!(editor.ask("formatting", "a()\r\nb( )\r\nc()\r\n"), json!([{ "range": range, "newText": "b()\r\n" }]));
    assert_eq!(editor.ask("formatting", "a()\n"), json!([]));
    assert_eq!(editor.ask("formatting", "a( ("), Value::Null);
}
