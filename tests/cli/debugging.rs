//! `cogc dap`, driven as an editor drives it.

use super::project::Project;
use crate::support::dap::Client;
use crate::support::process::wait;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Child, Stdio};

struct Adapter(Child);

impl Drop for Adapter {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn connect(project: &Project, options: Value) -> (Adapter, Client) {
    let mut child = project.command(&["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = Client::new(child.stdout.take().unwrap(), child.stdin.take().unwrap(), options);
    (Adapter(child), client)
}

fn launch(project: &Project, mut fields: Value, breakpoints: Value) -> (Adapter, Client) {
    let (adapter, mut client) = connect(project, json!({ "adapterID": "cog" }));
    fields["program"] = json!(project.path(fields["program"].as_str().unwrap_or("game.cog")));
    client.ask("launch", fields.clone());
    client.set_breakpoints(fields["program"].as_str().unwrap().as_ref(), breakpoints);
    client.ask("configurationDone", Value::Null);
    (adapter, client)
}

#[track_caller]
fn ends((mut adapter, mut client): (Adapter, Client), status: i32, output: &str) {
    assert_eq!(client.event("exited")["exitCode"], status, "{}", client.output);
    client.event("terminated");
    assert!(client.output.ends_with(output), "{:?}", client.output);
    client.ask("disconnect", json!({}));
    assert!(wait(&mut adapter.0).unwrap().success());
}

const CALLS: &str = "fn double(n) {
    var twice = n * 2
    return twice
}

var total = 0
for i in range(3) {
    total += double(i) + double(1)
}
print(total, args)
/# print(\"developer\") #/
";

#[test]
fn steps_go_in_over_and_out() {
    let project = Project::new(CALLS);
    let (adapter, mut client) =
        launch(&project, json!({ "stopOnEntry": true, "args": ["é"], "developer": true }), json!([]));
    assert_eq!(client.stopped("entry"), "top level:6");
    for (command, stack) in [
        ("next", "top level:7"),
        ("next", "top level:8"),
        ("stepIn", "double:2 < top level:8"),
        ("next", "double:3 < top level:8"),
        ("next", "top level:8"),
        ("stepIn", "double:2 < top level:8"),
        ("stepOut", "top level:8"),
        ("next", "top level:7"),
        ("next", "top level:8"),
        ("next", "top level:7"),
    ] {
        assert_eq!(client.go(command).stopped("step"), stack);
    }
    client.go("continue");
    ends((adapter, client), 0, "12 [\"é\"]\ndeveloper\n");
}

#[test]
fn breakpoints_move_to_code_and_can_be_set_before_the_launch() {
    let project = Project::new(CALLS);
    let (adapter, mut client) = connect(&project, json!({ "adapterID": "cog", "linesStartAt1": false }));
    assert_eq!(client.set_breakpoints(&project.path("game.cog"), json!([{ "line": 0 }]))[0]["verified"], false);
    client.ask("configurationDone", Value::Null);
    client.ask("launch", json!({ "program": "game.cog" }));
    assert_eq!(client.event("breakpoint")["breakpoint"], json!({ "id": 1, "verified": true, "line": 1 }));
    assert_eq!(client.stopped("breakpoint"), "double:1 < top level:7");
    let placed = client.set_breakpoints(&project.path("game.cog"), json!([{ "line": 8 }, { "line": 40 }]));
    assert_eq!((&placed[0]["line"], &placed[1]["verified"]), (&json!(9), &json!(false)));
    assert_eq!(client.go("continue").stopped("breakpoint"), "top level:9");
    client.go("continue");
    ends((adapter, client), 0, "12 []\n");
}

#[test]
fn conditions_counts_messages_and_the_statement() {
    let project = Project::new(
        "var sum = 0\nfor i in range(5000) { sum += i }\nfor i in range(4) {\n    sum += 1\n    if i == 9 { breakpoint }\n}\nbreakpoint\nprint(sum)",
    );
    let breakpoints = json!([
        { "line": 2, "condition": "sum == 8002000" },
        { "line": 4, "hitCondition": "3" },
        { "line": 5, "logMessage": "turn {i + 1}", "condition": "i > 1" },
        { "line": 8, "condition": "sun > 1" },
    ]);
    let (adapter, mut client) = launch(&project, json!({}), breakpoints);
    assert_eq!((client.stopped("breakpoint"), client.evaluate("i")), ("top level:2".into(), "4001".into()));
    assert_eq!((client.go("continue").stopped("breakpoint"), client.evaluate("i")), ("top level:4".into(), "2".into()));
    assert_eq!(client.go("continue").stopped("breakpoint"), "top level:7");
    assert_eq!(client.output, "turn 3\nturn 4\n");
    assert_eq!(client.go("continue").stopped("breakpoint"), "top level:8");
    client.go("continue");
    ends((adapter, client), 0, "'sun' is not defined here, did you mean 'sum'?\n12497504\n");
}

const VALUES: &str = "use tools.maths as m
enum Mood { calm, angry }
const LIMIT = 3
var score: int = 1
class Ship {
    var hull: float = 5
    var cargo = { gold: 2, \"two words\": [1, 2] }
    fn hit(damage) {
        var shared = 1
        var many = range(100000)
        var add = (more) => {
            shared += more
            breakpoint
        }
        add(damage)
        print(shared, damage, score, self.hull, self.cargo.gold, many[70000])
    }
}
fn endless() { while true {} }
fn litter() { for i in range(50000) { var made = [i, i] }; return \"done\" }
Ship().hit(2)
";

#[test]
fn variables_are_read_and_set_and_expressions_evaluated() {
    let project = Project::new(VALUES).with("tools/maths.cog", "var base = 10\nfn plus(n) { return base + n }");
    let (adapter, mut client) = launch(&project, json!({}), json!([]));
    assert_eq!(client.stopped("breakpoint"), "<fn>:13 < Ship.hit:15 < top level:21");
    assert_eq!(
        (client.shown_in("Locals"), client.shown_in("Script")),
        ("shared=3; more=2".into(), "LIMIT=3; score=1".into())
    );
    assert_eq!(client.evaluate("shared += 100"), "103");
    client.stack(&client.thread.clone(), 1);
    let locals = client.shown_in("Locals");
    assert!(
        locals.starts_with(
            "self=Ship { hull: 5, cargo: { gold: 2, \"two words\": [...] } }; damage=2; shared=103; many=[0, 1,"
        ),
        "{locals}"
    );
    assert!(locals.ends_with(", ...]; add=<fn>") && locals.len() < 300, "{locals}");

    let mut open =
        |expression: &str| client.ask("evaluate", json!({ "expression": expression, "frameId": client.frame }));
    let (many, ship) = (open("many"), open("self")["variablesReference"].take());
    assert_eq!(many["indexedVariables"], 100000);
    let page =
        json!({ "variablesReference": many["variablesReference"], "filter": "indexed", "start": 99998, "count": 5 });
    assert_eq!(client.variables(page), "99998=99998; 99999=99999");
    let (locals, script) = (client.scope("Locals"), client.scope("Script"));
    let mut set = |container: &Value, name: &str, value: &str| {
        let answer =
            client.try_to_ask("setVariable", json!({ "variablesReference": container, "name": name, "value": value }));
        answer.map_or_else(|why| why, |body| body["value"].as_str().unwrap().to_owned())
    };
    assert_eq!(set(&locals, "damage", "\"x\" + damage"), "\"x2\"");
    assert_eq!(set(&ship, "hull", "7"), "7");
    assert_eq!(set(&many["variablesReference"], "70000", "null"), "null");
    assert_eq!(set(&script, "score", "LIMIT * 3"), "9");
    assert_eq!(set(&script, "LIMIT", "4"), "cannot assign to the constant 'LIMIT'");
    assert!(set(&script, "score", "\"many\"").contains("int"));

    for (expression, value) in [
        ("litter()", "\"done\""),
        ("self.cargo.gold = m.plus(many.length)", "100010"),
        ("\"{self.hull:.2} {Mood.angry} {math.floor(pi)}\".upper()", "\"7.00 ANGRY 3\""),
        ("{ unspelt: Ship() }.unspelt is Ship and self.cargo?.silver == null", "true"),
        ("Vec2(1, 2).y + time.frame", "2"),
        ("many[-5000000]", "error: index -5000000 is out of range for an array of length 100000"),
        ("endless()", "error: the call took too long, so it was ended"),
        ("wait(1)", "error: that cannot be done while the script is stopped"),
        ("more", "error: 'more' is not defined here"),
    ] {
        assert!(client.evaluate(expression).starts_with(value), "{expression}: {}", client.evaluate(expression));
    }
    assert!(client.evaluate("1 +").starts_with("error: ") && client.evaluate(&"[".repeat(5000)).starts_with("error: "));
    assert!(client.try_to_ask("evaluate", json!({ "expression": "litter()", "context": "hover" })).is_err());
    client.go("continue");
    ends((adapter, client), 0, "103 x2 9 7 100010 null\n");
}

#[test]
fn every_thread_is_listed_and_a_step_outlasts_a_wait() {
    let project = Project::new(
        "fn sleeper(name) {\n    wait(2)\n    print(name)\n}\nfn listener() {\n    var heard = level.waittill(\"go\")\n}
thread sleeper(\"a\")\nthread listener()\nfn start() {\n    wait(3)\n    level.notify(\"go\")\n}\nvar frames = 0
fn update(dt) {\n    frames += 1\n    if frames == 200 { quit(3) }\n}",
    );
    let (adapter, mut client) =
        launch(&project, json!({}), json!([{ "line": 11 }, { "line": 17, "condition": "frames == 190" }]));
    assert_eq!(client.stopped("breakpoint"), "start:11");
    let threads = client.ask("threads", Value::Null)["threads"].take();
    let names: Vec<_> = threads.as_array().unwrap().iter().map(|thread| thread["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["start of game", "listener of game (waiting)", "sleeper of game (waiting)"]);
    assert_eq!(client.stack(&threads[1]["id"], 0), "listener:6");
    assert_eq!(
        (client.stack(&threads[2]["id"], 0), client.evaluate("name = \"b\"")),
        ("sleeper:2".into(), "\"b\"".into())
    );
    assert_eq!((client.go("next").stopped("step"), client.evaluate("time.now")), ("start:12".into(), "3".into()));
    assert_eq!(
        (client.go("continue").stopped("breakpoint"), client.evaluate("dt > 0")),
        ("update:17".into(), "true".into())
    );
    assert_eq!(client.go("next").stopped("step"), "update:16");
    client.go("continue");
    ends((adapter, client), 3, "b\n");
}

#[test]
fn an_endless_loop_can_be_paused_and_left() {
    let project = Project::new("var goes_on = true\nprint(1)\nwhile goes_on {}\nprint(2)\nwhile true {}");
    let (mut adapter, mut client) = launch(&project, json!({}), json!([{ "line": 2 }]));
    client.stopped("breakpoint");
    client.go("continue").go("pause");
    assert_eq!((client.stopped("pause"), client.evaluate("goes_on = false")), ("top level:3".into(), "false".into()));
    client.go("continue");
    assert_eq!(client.try_to_ask("scopes", json!({ "frameId": 1 })), Err("the script is not stopped".into()));
    drop(client);
    assert!(wait(&mut adapter.0).unwrap().success());
}

#[test]
fn it_stops_where_an_error_is_thrown() {
    let project = Project::new(
        "fn fail(index) {\n    return [1][index]\n}\ntry { fail(1) } catch {}\ntry { await async fail(2) } catch {}\nfail(3)",
    );
    let (adapter, mut client) = launch(&project, json!({}), json!([]));
    assert_eq!(
        (client.stopped("exception"), client.shown_in("Locals")),
        ("fail:2 < top level:6".into(), "index=3".into())
    );
    let info = client.ask("exceptionInfo", json!({ "threadId": client.thread }));
    assert_eq!(info["description"], "index 3 is out of range for an array of length 1");
    client.go("continue");
    ends((adapter, client), 1, "game.cog:6)\n");

    let (_adapter, mut client) = launch(&project, json!({ "stopOnEntry": true }), json!([]));
    client.stopped("entry");
    client.ask("setExceptionBreakpoints", json!({ "filters": ["all"] }));
    assert_eq!(client.go("continue").stopped("exception"), "fail:2 < top level:4");
}

#[test]
fn bad_requests_are_answered() {
    let project = Project::new("breakpoint\nprint(1)").with("bad.cog", "\nprint(nothing)");
    let (adapter, mut client) = connect(&project, json!({ "adapterID": "cog" }));
    client.stream.write_all(b"Content-Length: 3\r\n\r\n{{{").unwrap();
    for (command, arguments, why) in [
        ("launch", json!({}), "'launch' needs 'program'"),
        ("launch", json!({ "program": "lost.cog" }), "there is no file lost.cog"),
        ("launch", json!({ "program": "bad.cog" }), "bad.cog:2: 'nothing' is not defined"),
        ("launch", json!({ "program": "game.cog", "args": [1] }), "'args' must be a list of strings"),
        ("launch", json!({ "program": "game.cog", "flags": ["--fast"] }), "in 'flags': unexpected argument '--fast'"),
        ("setBreakpoints", json!(7), "needs a source"),
        ("stepBack", json!({}), "no request 'stepBack'"),
    ] {
        assert!(client.try_to_ask(command, arguments).is_err_and(|message| message.contains(why)), "{why}");
    }
    client.ask("launch", json!({ "program": "game.cog" }));
    client.ask("configurationDone", Value::Null);
    client.stopped("breakpoint");
    for command in ["stackTrace", "scopes", "variables", "setVariable", "evaluate", "next", "exceptionInfo"] {
        assert!(client.try_to_ask(command, json!({ "threadId": 9, "frameId": 9, "variablesReference": 9 })).is_err());
    }
    client.go("continue");
    ends((adapter, client), 0, "1\n");
    ends(launch(&project, json!({ "noDebug": true }), json!([{ "line": 2 }])), 0, "1\n");
}

mod in_a_host {
    use super::*;
    use cogc::{DebugServer, Engine};
    use std::net::TcpStream;
    use std::time::Duration;

    fn attach(server: &DebugServer) -> Client {
        attach_to(server.port())
    }

    fn attach_to(port: u16) -> Client {
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        let mut client = Client::new(stream.try_clone().unwrap(), stream, json!({ "adapterID": "cog" }));
        client.ask("attach", json!({}));
        client
    }

    #[test]
    fn a_client_comes_to_a_running_game_and_goes() -> cogc::Result<()> {
        let source = "var turns = 0\nfn patrol(speed) {\n    while true {\n        turns += speed\n        wait(0)\n    }\n}\nthread patrol(1)";
        let (project, engine) = (Project::new(source), Engine::new());
        engine.typed_leaf("fn twice(n)", |n: i64| 2 * n)?;
        engine.typed_function("fn slow()", || 1)?;
        let (script, world) = (engine.load(project.path("game.cog"))?, engine.world());
        let server = DebugServer::listen(world, 0)?;
        let step = |frames| (0..frames).for_each(|_| world.step(0.01).unwrap());
        for (speed, line) in [(2, 4), (4, 5)] {
            // Long enough for the loop to be specialised.
            step(3000);
            let mut client = attach(&server);
            assert_eq!(client.set_breakpoints(&project.path("game.cog"), json!([{ "line": 4 }]))[0]["verified"], true);
            client.ask("configurationDone", Value::Null);
            assert!(server.wait_for_client(Duration::from_secs(60)));
            if line == 5 {
                script.reload(source.replace("var turns = 0\n", "var turns = 0\n\n"))?;
            }
            std::thread::scope(|scope| {
                scope.spawn(|| step(1));
                let mut client = client;
                assert_eq!(client.stopped("breakpoint"), "patrol:4");
                assert_eq!(client.evaluate("speed = twice(speed)"), speed.to_string());
                assert!(client.evaluate("slow()").starts_with("error: "));
                client.ask("disconnect", json!({}));
            });
        }
        script.set_global("turns", 0)?;
        step(3000);
        assert_eq!(script.global("turns"), Some(12000.into()));
        Ok(())
    }

    #[cfg(feature = "player")]
    #[test]
    fn a_game_in_the_player_waits_for_its_debugger() {
        use std::io::{BufRead, BufReader};
        let project = Project::new("");
        project.cogc(&["new", "game"]).has_status(0);
        let project = project.with(
            "game/scripts/main.cog",
            "var frames = 0\nfn update(dt) {\n    frames += 1\n    if frames == 9 { quit(3) }\n}",
        );
        let mut command = project.command(&["play", "game", "--headless", "--frames", "3", "--debug", "0"]);
        let mut game = Adapter(command.stderr(Stdio::piped()).spawn().unwrap());
        let notice = BufReader::new(game.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let mut client = attach_to(notice.rsplit(':').next().unwrap().parse().unwrap());
        client.set_breakpoints(
            &project.path("game/scripts/main.cog"),
            json!([{ "line": 4, "condition": "frames == 2" }]),
        );
        client.ask("configurationDone", Value::Null);
        assert_eq!(
            (client.stopped("breakpoint"), client.evaluate("stage.width > 0")),
            ("update:4".into(), "true".into())
        );
        client.evaluate("frames = 8");
        client.go("continue");
        assert_eq!(wait(&mut game.0).unwrap().code(), Some(3));
    }

    #[test]
    fn what_is_not_the_protocol_is_turned_away() -> cogc::Result<()> {
        let engine = Engine::new();
        let server = DebugServer::listen(engine.world(), 0)?;
        let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", server.port())).unwrap(), String::new());
        stream.write_all(b"POST / HTTP/1.1\r\n").unwrap();
        std::io::Read::read_to_string(&mut stream, &mut reply).unwrap();
        assert!(reply.contains("must start with a Content-Length header"), "{reply}");
        attach(&server);
        assert!(DebugServer::listen(engine.world(), server.port()).is_err());
        Ok(())
    }
}

#[test]
fn gsc_and_q0lang_are_debugged_too() {
    let gsc = "main() {\n    level.lives = 3;\n    hurt(2);\n}\nhurt(amount) {\n    breakpoint;\n    println(level.lives - amount);\n}";
    let project = Project::new("")
        .with("game.gsc", gsc)
        .with("game.q0l", "import q0shell\nlives = 3\nlives = lives + 1\nq0shell.print! lives\n");
    let (adapter, mut client) = launch(
        &project,
        json!({ "program": "game.gsc", "flags": ["--dialect", "cod4"], "stopOnEntry": true }),
        json!([]),
    );
    assert_eq!(client.stopped("entry"), "main:2");
    assert_eq!(client.go("continue").stopped("breakpoint"), "hurt:6 < main:3");
    assert_eq!((client.evaluate("amount = level.lives"), client.shown_in("Locals")), ("3".into(), "amount=3".into()));
    client.go("continue");
    ends((adapter, client), 0, "0\n");

    let (adapter, mut client) = launch(&project, json!({ "program": "game.q0l" }), json!([{ "line": 3 }]));
    assert_eq!((client.stopped("breakpoint"), client.shown_in("Script")), ("top level:3".into(), "lives=3".into()));
    client.evaluate("lives = 7");
    client.go("continue");
    ends((adapter, client), 0, "8\n");
}

#[test]
fn gsc_has_its_own_self_and_names_in_any_case() {
    let gsc = "main() {\n    level.teamBased = 0;\n    door = spawnstruct();\n    door.hitPoints = 5;\n    door thread watch(2);\n}
watch(maxHits) {\n    breakpoint;\n    println(level.teambased, self.hitpoints, maxhits);\n}";
    let project = Project::new("").with("game.gsc", gsc);
    let (adapter, mut client) = launch(&project, json!({ "program": "game.gsc" }), json!([]));
    client.stopped("breakpoint");
    let answers = ["self.hitPoints += maxHits", "level.teamBased = 1", "MAXHITS = 3"].map(|text| client.evaluate(text));
    assert_eq!(answers, ["7", "1", "3"]);
    client.go("continue");
    ends((adapter, client), 0, "173\n");
}

#[test]
fn changing_a_gsc_array_leaves_its_copies_alone() {
    let gsc =
        "main() {\n    a[0][0] = 1;\n    a[1][\"k\"] = 2;\n    b = a;\n    c = a;\n    level.d = a;\n    breakpoint;
    println(a[0][0], a[1][\"k\"], b[0][0], b[1][\"k\"], c[0][0], c[1][\"k\"], level.d[0][0], level.d[1][\"k\"]);\n}";
    let project = Project::new("").with("game.gsc", gsc);
    let (adapter, mut client) =
        launch(&project, json!({ "program": "game.gsc", "flags": ["--dialect", "cod4"] }), json!([]));
    client.stopped("breakpoint");
    assert_eq!([client.evaluate("b[0][0] = 3"), client.evaluate("level.d[1][\"k\"] += 2")], ["3", "4"]);
    let mut reference = client.scope("Locals");
    for name in ["c", "1"] {
        let parts = client.ask("variables", json!({ "variablesReference": reference }))["variables"].take();
        reference =
            parts.as_array().unwrap().iter().find(|part| part["name"] == name).unwrap()["variablesReference"].clone();
    }
    client.ask("setVariable", json!({ "variablesReference": reference, "name": "k", "value": "5" }));
    client.go("continue");
    ends((adapter, client), 0, "12321514\n");
}
