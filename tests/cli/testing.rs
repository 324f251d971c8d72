//! `cogc test`.

use super::project::Project;

#[test]
fn each_test_has_a_fresh_world_and_may_wait() {
    let test = |name: &str| {
        format!(
            "fn {name}() {{
                assert(count == 0 and time.now == 0 and not level.has(\"seen\") and storage.get(\"kept\") == null)
                level.seen = true
                storage.set(\"kept\", 1)
                wait(60)
                assert(count == 3599)
            }}\n"
        )
    };
    let script = format!(
        "var count = 0\nfn update(dt) {{ count += 1 }}\n{}/# fn test_c() {{ }} #/\n{}",
        test("test_a"),
        test("test_b")
    );
    let expected = "ok   game.cog::test_a\nok   game.cog::test_c\nok   game.cog::test_b\n\n3 passed, 0 failed\n";
    Project::new(script).with("plain.cog", "quit(3)").cogc(&["test"]).has_status(0).prints(expected);
}

#[test]
fn a_failed_assert_shows_what_it_compared() {
    let project = Project::new(
        "use helpers
        var calls = 0
        fn next() { calls += 1; return calls }
        fn test_once() { print(\"so far\"); assert(next() == 1 and [next()] == \"2\", \"call {next()}\") }
        fn test_helper() { helpers.same(1.5, null) }
        fn test_plain() { assert([].contains(1)) }",
    );
    project.with("helpers.cog", "fn same(a, b) { assert(a == b) }").cogc(&["test", "game.cog"]).has_status(1).prints(
        r#"FAIL game.cog::test_once
    error: game.cog:4: call 3: [next()] == "2"
       left: [2]
      right: "2"
        in test_once (game.cog:4)
    output:
        so far
FAIL game.cog::test_helper
    error: helpers.cog:1: assertion failed: a == b
       left: 1.5
      right: null
        in same (helpers.cog:1)
        in test_helper (game.cog:5)
FAIL game.cog::test_plain
    error: game.cog:6: assertion failed: [].contains(1)
        in test_plain (game.cog:6)

0 passed, 3 failed
"#,
    );
}

#[test]
fn a_test_that_does_not_reach_its_end_fails() {
    let cases = [
        ("fn test_it() { level.waittill(\"never\") }", "game.cog:1: the test waits for something"),
        ("fn test_it() { while true { wait(1) } }", "still waiting after 600 frames"),
        ("fn test_it() { while true { } }", "timeout"),
        ("fn test_it() { quit() }", "quit(0) was called"),
        ("fn test_it() { self.destroy() }", "was stopped"),
        ("fn test_it() { after(1, () => [].pop()); wait(2) }", "empty"),
        ("throw \"early\"\nfn test_it() { }", "game.cog:1: early"),
        ("fn test_it(x) { }", "without arguments"),
    ];
    for (script, reason) in cases {
        let timeout = if reason == "timeout" { "0.05" } else { "50" };
        let outcome = Project::new(script).cogc(&["test", "--frames", "600", "--timeout", timeout]);
        assert!(outcome.has_status(1).stdout.contains(reason), "{script}: {outcome:?}");
    }
}

#[test]
fn the_filter_chooses_by_name_or_file_and_no_tests_is_no_success() {
    let project =
        Project::new("fn test_jump() { }\nfn test_fall() { assert(false) }").with("ai/guard.cog", "fn test_sees() { }");
    project
        .cogc(&["test", "--filter", "jump"])
        .has_status(0)
        .prints("ok   game.cog::test_jump\n\n1 passed, 0 failed, 2 filtered out\n");
    assert!(project.cogc(&["test", "--filter", "guard"]).has_status(0).stdout.contains("test_sees"));
    project.cogc(&["test", "--filter", "swim"]).has_status(2).says("no test has 'swim'");
    project.cogc(&["test", "jump"]).has_status(2).says("--filter");
    Project::new("fn tested() { }").cogc(&["test"]).has_status(2).says("there are no tests");
}

#[test]
fn junit_has_every_result_and_keeps_text_as_text() {
    let project = Project::new("fn test_ok() { }\nfn test_bad() { print(\"]]>\\0\"); throw \"<a & \\\"b\\\">\" }");
    let project = project.with("broken.cog", "/* never closed\nfn test_lost() { }");
    project.cogc(&["test", "--junit", "out.xml"]).has_status(2).says("broken.cog:1:1");
    let xml = String::from_utf8(project.read("out.xml")).unwrap();
    for part in [
        r#"<testsuites name="cogc test" tests="3" failures="1" errors="1""#,
        r#"<error message="the file does not load">error: this comment is never closed"#,
        r#"<testcase name="test_ok" classname="game.cog" file="game.cog" line="1" time=""#,
        r#"<failure message="&lt;a &amp; &quot;b&quot;&gt;">game.cog:2: "#,
        "<system-out>]]&gt;\u{fffd}\n</system-out>",
    ] {
        assert!(xml.contains(part), "{part} in {xml}");
    }
    project.cogc(&["test", "--junit", "game.cog"]).has_status(2).says("cannot be the output");
    let project = project.with("first.cog", "fn test_one() { }");
    project.cogc(&["test", "--junit", "first.cog", "game.cog"]).has_status(2).says("first.cog is a script");
}
