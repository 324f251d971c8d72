//! Function values, closures, timers and hooks.

super::live_tests! {
    values_closures_and_timers_run_the_new_code(live = "
        class Bell { fn ring() { return \"old ring\" } }
        fn named() { return \"old named\" }
        fn counter() { var n = 0; return () => { n += 1; return \"old {n}\" } }
        var held = [named, Bell().ring, counter()]
        var by_function = { [named]: true }
        var make = Bell
        var later = async named()
        every(0.25, () => print(\"old tick\"))
        after(0.5, () => print(\"old once\"))
        fn show() { return held.map(f => f()) }
        fn check() { return [held[0] == named, by_function[named], make == Bell, make().ring(), await later] }
    ") {
        assert_eq!((&*live.call("show"), &*live.frames(1)), ("[\"old named\", \"old ring\", \"old 1\"]", "old tick"));
        live.edit(&[("old", "new"); 5]);
        assert_eq!(live.call("show"), "[\"new named\", \"new ring\", \"new 2\"]");
        assert_eq!(live.frames(1), "new once | new tick");
        assert_eq!(live.call("check"), "[true, true, true, \"new ring\", \"new named\"]");
    }

    closures_are_found_again_among_new_and_moved_ones(live = "
        var first = () => 1
        var second = () => 2
        var steps = []
        steps.push(() => \"walk\" + first())
        steps.push(() => \"jump\")
        fn show() { return [first(), second(), steps.map(f => f())] }
    ") {
        let (walk, jump) = ("steps.push(() => \"walk\" + first())", "steps.push(() => \"jump\")");
        live.edit(&[("() => 2", "() => 3"), ("var first = () => 1", "var zeroth = () => 1\nvar first = () => 2")]);
        assert_eq!(live.call("show"), "[2, 3, [\"walk2\", \"jump\"]]");
        live.edit(&[(jump, ""), (walk, &format!("steps.push(() => 0)\n{jump}\nsteps.push(() => \"walk\" + -first())"))]);
        assert_eq!(live.call("show"), "[2, 3, [\"walk-2\", \"jump\"]]");
    }

    captures_go_by_name_and_stay_shared(live = "
        var bonus = 100
        fn make(name, step) {
            var total = 0
            return { add: () => { total += step }, show: () => \"{name} {total}\", scale: () => step }
        }
        var made = make(\"gold\", 5)
        fn show() { made.add(); return [made.show(), made.scale()] }
    ") {
        live.call("show");
        live.edit(&[
            ("var total = 0", "var calls = 0; var total = 0"),
            ("{name} {total}", "{total + bonus} {name}"),
            ("scale: () => step", "scale: () => { calls += 1; step *= 2; return step + calls }"),
        ]);
        assert_eq!(live.call("show"), "[\"110 gold\", 11]");
        assert_eq!(live.call("show"), "[\"115 gold\", 22]");
    }

    a_closure_that_lacks_a_capture_keeps_its_old_code(live = "
        fn make(a, b) { return () => tag() + a }
        fn tag() { return \"old\" }
        var made = make(1, 2)
        fn show() { return [made(), make(3, 4)()] }
    ") {
        let notes = live.edit_with_notes(&[("+ a }", "+ a + b }"), ("old", "new")]);
        assert_eq!(notes, "a closure in make keeps its old code: it did not capture 'b'");
        assert_eq!(live.call("show"), "[\"new1\", \"new34\"]");
        live.edit(&[("+ a + b }", "+ a }")]);
        live.edit(&[("+ a }", "+ -a }")]);
        assert_eq!(live.call("show"), "[\"new-1\", \"new-3\"]");
    }

    a_function_that_is_gone_runs_on_with_the_variables_it_used(live = "
        var calls = 0
        fn helper() { calls += 1; return calls }
        var held = helper
        fn show() { return held() }
    ") {
        live.call("show");
        let changes = [("var calls = 0", ""), ("fn helper() { calls += 1; return calls }", ""), ("= helper", "= null")];
        assert_eq!(live.edit_with_notes(&changes), "helper keeps its old code: it is gone from the script");
        assert!(live.call("show") == "2" && live.game.script.global("calls").is_none());
        live.edit_with_notes(&[("var held", "var other = Vec3.one\nvar held")]);
        assert_eq!(live.call("show"), "3");
    }

    a_bound_method_follows_an_override(live = "
        behavior Loud { fn say() { return \"behavior\" } }
        class Dog with Loud { }
        var say = Dog().say
        fn show() { return say() }
    ") {
        live.edit(&[("Loud { }", "Loud { fn say() { return \"class\" } }")]);
        assert_eq!(live.call("show"), "class");
    }

    an_update_hook_can_come_change_and_go(live = "fn idle() { }") {
        live.edit(&[("fn idle() { }", "fn update() { print(\"none\") }")]);
        assert_eq!(live.frames(1), "none");
        live.edit(&[("update() { print(\"none\")", "update(dt) { print(dt)")]);
        assert_eq!(live.frames(1), "0.25");
        live.edit(&[("update", "idle")]);
        assert!(live.frames(1).is_empty() && !live.game.engine.world().has_work());
    }

    an_update_that_waits_is_not_called_again_meanwhile(live = "fn update() { print(\"in\"); wait(0.5); print(\"old\") }") {
        assert_eq!(live.frames(1), "in");
        live.edit(&[("update()", "update(dt = 0, more = \"new\")"), ("\"old\"", "more")]);
        assert_eq!((&*live.frames(1), &*live.frames(1)), ("", "new | in"));
    }
}
