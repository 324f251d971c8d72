//! Threads that wait, or are paused, while their code changes.

use cogc::{Status, Value};

super::live_tests! {
    an_edit_of_a_waiting_loop_shows_in_its_next_turn(live = "
        fn patrol() { print(\"patrol\") }
        fn guard() { while true { patrol(); wait(0.25) } }
        thread guard()
    ") {
        assert_eq!(live.frames(1), "patrol");
        live.edit(&[("patrol(); wait(0.25)", "print(\"look\"); patrol(); wait(0.5); print(\"woke\")")]);
        assert_eq!(live.frames(2), "woke | look | patrol");
        live.edit(&[("patrol(); wait(0.5); print(\"woke\")", "wait(0.25); patrol()")]);
        assert_eq!(live.frames(1), "patrol | look");
    }

    a_top_level_that_waits_goes_on_in_its_new_text(live = "
        var turn = 0
        while turn < 2 { turn += 1; wait(0) }
        print(\"end\")
    ") {
        let added = "fn told(n) { print(\"first\", n); return n }\nvar early = told(1)\nvar turn";
        live.edit(&[("var turn", added), ("print(\"end\")", "var late = told(2)\nprint(early + late)")]);
        assert_eq!(live.frames(0), "first 1");
        assert_eq!(live.frames(2), "first 2 | 3");
    }

    every_frame_of_a_deep_thread_moves(live = "
        fn inner(n) { wait(0); return n + 1 }
        fn middle(items) { return items.map(item => \"old\" + inner(item)) }
        fn outer(label) {
            for i in range(10, 30, 10) {
                for letter in \"ab\" { print(label, i, letter, [i + 1, middle([1, 2])]) }
            }
        }
        thread outer(\"x\")
    ") {
        live.frames(1);
        live.edit(&[
            ("n + 1", "n * 100"),
            ("\"old\" + inner(item)", "inner(item) + 1"),
            ("for i in", "var mark = \"!\"\nfor i in"),
            ("for letter in \"ab\" { print(label, i, letter", "for c in \"ab\" { print(label, i, c"),
        ]);
        assert_eq!(live.frames(5), "x 10 a [11, [\"old2\", 201]] | x 10 b [11, [101, 201]] | x 20 a [21, [101, 201]]");
    }

    a_wait_is_found_again_when_others_are_added_around_it(live = "
        fn scene() { print(\"a\"); wait(0); print(\"b\"); wait(0); print(\"c\") }
        thread scene()
    ") {
        assert_eq!(live.frames(1), "b");
        live.edit(&[("print(\"a\");", "print(\"y\"); wait(0); print(\"a\");"), ("print(\"c\")", "print(\"d\"); wait(0); print(\"e\")")]);
        assert_eq!(live.frames(2), "d | e");
    }

    a_wait_keeps_the_variables_that_nothing_read(live = "
        fn guard(name) {
            var post = name + \" gate\"
            while true { var turn = time.frame; wait(0); print(\"tick\") }
        }
        thread guard(\"north\")
    ") {
        live.frames(3);
        live.edit(&[("print(\"tick\")", "print(name, post, turn)")]);
        assert_eq!(live.frames(1), "north north gate 3");
    }

    new_locals_start_with_their_literals_and_constants_change(live = "
        fn count() {
            const STEP = 1
            var total = 0
            while true { wait(0); total += STEP; print(total) }
        }
        thread count()
    ") {
        live.frames(2);
        let added = "var turns = 10; var seen = []; var total = 0";
        let using = "turns += 1; seen.push(() => total); print(seen[0](), turns)";
        live.edit(&[("STEP = 1", "STEP = 5"), ("var total = 0", added), ("print(total)", using)]);
        assert_eq!(live.frames(2), "7 11 | 7 12");
    }

    a_local_that_had_no_value_is_not_taken_for_null_later(live = "
        fn show() { wait(1); print(\"old\") }
        thread show()
    ") {
        live.edit(&[("wait(1)", "var name = self.name; wait(1)")]);
        live.edit(&[("\"old\"", "name")]);
        assert_eq!(live.frames(4), "main");
    }

    new_locals_are_computed_when_the_thread_goes_on(live = "
        fn pick(n) { print(\"pick\"); return n * 10 }
        fn guard(post) {
            for i in range(1, 9) { print([i, wait(0)]) }
        }
        thread guard(2)
    ") {
        let before = "var half = post / 2; var home = if half > 0 { ({ at: half }) } else { null }; for i";
        let inside = "{ var target = pick(i); var next = () => target += home.at; print([i, wait(0), next(), target])";
        live.edit(&[("for i", before), ("{ print([i, wait(0)])", inside)]);
        live.edit(&[("pick(n) { print(\"pick\")", "pick(n) { print(\"picking\")")]);
        assert_eq!(live.frames(0), "");
        assert_eq!(live.frames(2), "picking | [1, null, null, 11] | picking | [2, null, null, 21] | picking");
    }

    a_thread_stays_if_a_finally_could_miss_a_new_local(live = "
        fn show() { try { wait(1) } finally { print(\"old\") } }
        thread show()
    ") {
        let notes = live.edit_with_notes(&[("try", "var name = self.name; try"), ("\"old\"", "name")]);
        assert_eq!(notes, "a thread in show finishes on its old code: it has no value for 'name'");
        assert_eq!(live.frames(4), "old");
    }

    a_thread_whose_wait_is_gone_finishes_on_its_old_code(live = "
        var shared = 1
        var dropped = \"kept\"
        fn say(text) { print(\"old say\", text) }
        fn story() {
            var local = 1
            var bump = () => local += 1
            level.bump = bump
            wait(0)
            say([shared, dropped, local])
        }
        fn outer() { story(); print(\"old outer\") }
        thread outer()
        thread outer()
        fn poke() { level.bump(); shared = 5 }
    ") {
        let report = live.try_edit(&[
            ("var shared = 1", "var padding = Vec3.up\nvar shared = 1"),
            ("var dropped = \"kept\"", ""),
            ("say(text) { print(\"old say\", text)", "say(text, end = \".\") { print(\"new say\", text, end)"),
            ("wait(0)", ""),
            ("dropped, ", ""),
            ("local += 1", "local += 10"),
            ("old outer", "new outer"),
        ])?;
        let note = &report.threads()[0];
        assert_eq!((&*note.name, note.count, note.place.as_ref().unwrap().line), ("story", 2, 9));
        assert!(report.to_string().ends_with(":9: a thread in story finishes on its old code: its call of wait is gone (2 times)"));
        live.call("poke");
        assert_eq!(live.frames(1), "new say [5, \"kept\", 1] . | new outer | new say [5, \"kept\", 11] . | new outer");
        live.edit(&[]);
    }

    a_thread_on_old_code_moves_when_its_wait_comes_back(live = "
        fn guard() { var n = 0; while true { n += 1; wait(0); print(\"old\", n) } }
        thread guard()
    ") {
        assert!(live.edit_with_notes(&[("wait(0)", "self.waittill(\"go\")")]).contains("finishes on its old code"));
        assert_eq!(live.frames(2), "old 1 | old 2");
        live.edit(&[("self.waittill(\"go\")", "wait(0)"), ("old", "new")]);
        assert_eq!(live.frames(1), "new 3");
    }

    a_thread_outlives_the_statement_that_started_it(live = "
        fn guard() { while true { wait(0); print(\"old\") } }
        fn start() { thread guard() }
    ") {
        live.edit(&[("thread guard()", ""), ("old", "new")]);
        assert_eq!(live.frames(1), "new");
    }

    try_finally_and_endon_follow_the_edit(live = "
        fn guarded() {
            level.endon(\"over\")
            try { level.waittill(\"never\") } finally { print(\"old finally\") }
        }
        fn bare() { level.endon(\"over\"); game.waittill(\"go\"); throw \"thrown\" }
        fn plain() { game.waittill(\"never\") }
        thread guarded()
        thread bare()
        thread plain()
        fn finish() { level.notify(\"over\"); print(\"sent\"); game.notify(\"go\"); self.destroy() }
    ") {
        live.edit(&[
            ("old finally", "new finally"),
            ("level.endon(\"over\"); game.waittill(\"go\"); throw \"thrown\"", "try { game.waittill(\"go\"); throw \"it\" } catch e { print(\"caught\", e) }"),
            ("game.waittill(\"never\")", "level.endon(\"x\"); try { game.waittill(\"never\") } finally { print(\"added\") }"),
        ]);
        live.call("finish");
        assert_eq!(live.frames(0), "new finally | sent | caught it | added");
    }

    a_failed_thread_keeps_its_error_and_its_trace(live = "
        fn fail() { throw \"lost\" }
        var failed = thread fail()
        fn join() { await failed }
    ") {
        live.edit(&[("fn fail", "fn a() { }\nfn b() { }\nfn fail")]);
        let error = live.game.call("join", &[]).unwrap_err();
        assert_eq!((error.message(), &*error.trace()[0].function, error.place().unwrap().line), ("lost", "fail", 4));
    }

    a_paused_call_never_reads_what_was_dropped(live = "
        var more = 1
        class Runner { var n = 7; fn run(unused) { var i = 0; while i < 3000 { i += 1 }; return i } }
        fn spin() { var runner = Runner(); var total = 0; for i in range(3) { total += runner.run(2) }; return total }
    ") {
        let mut threads = Vec::new();
        for budget in (1..6).chain(3000..3010).chain([8000]) {
            threads.push_mut(live.game.thread("spin", &[])?).run(budget)?;
        }
        live.try_edit(&[("return i }", "return self.n + unused + more }")])?;
        for mut thread in threads {
            thread.run(1 << 20)?;
            let total = thread.result().and_then(|total| total.to::<i64>()).unwrap();
            assert!([30, 3020, 6010, 9000].contains(&total), "{total}");
        }
    }

    a_paused_thread_moves(live = "
        var step = 1
        fn add(total) { return total + step }
        fn spin(label) { var total = 0; while total >= 0 { total = add(total) }; return total }
    ") {
        // The budgets end at the start of a call and at the end of a turn, in generic and in specialised code.
        let mut threads = Vec::new();
        for budget in [1, 2, 3, 4, 5000, 5001] {
            let thread = threads.push_mut(live.game.thread("spin", &[Value::from("x")])?);
            assert_eq!(thread.run(budget)?, Status::Paused);
        }
        threads.push(live.game.thread("spin", &[Value::from("x")])?);
        live.edit(&[("fn add", "fn first() { }\nfn add"), ("total >= 0", "total < 9000"), ("; return total", "; return [total]")]);
        for mut thread in threads {
            assert_eq!(thread.run(1 << 20)?, Status::Finished);
            assert_eq!(thread.result().unwrap().to_string(), "[9000]");
        }
    }

    the_result_of_a_parallel_call_moves_onto_the_new_code(live = "
        var scale = 2
        class Step { var x = 0; var old = 1; fn far() { return self.x } }
        fn plan(x) {
            var step = Step()
            step.x = x * scale
            return { steps: [step, step], cost: () => x + scale, seen: { x: x } }
        }
        for turn in range(1, 9) {
            var path = await parallel(async plan(turn))
            print(path.steps[0], path.steps[0] == path.steps[1], path.steps[0].far(), path.cost(), path.seen)
        }") {
        assert_eq!(live.frames(1), "Step { x: 2, old: 1 } true 2 3 { x: 1 }");
        live.edit(&[
            ("var old = 1", "var tag = 7; var near = [scale]"),
            ("return self.x", "return self.x * scale"),
            ("x + scale", "x - scale"),
            ("x = x * scale", "x = x * 100"),
        ]);
        assert_eq!(live.frames(1), "Step { x: 4, tag: 7, near: [2] } true 8 0 { x: 2 }");
        assert_eq!(live.frames(1), "Step { x: 300, tag: 7, near: [2] } true 600 1 { x: 3 }");
    }
}
