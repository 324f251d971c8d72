//! Script variables, constants and instances.

super::live_tests! {
    variables_keep_their_values_and_the_top_level_does_not_run_again(live = "
        var count = 0
        var gone = 1
        print(\"top level\")
        fn start() { print(\"start\") }
        fn update() { count += 1; print(\"old\", count) }
    ") {
        assert_eq!(live.frames(2), "old 1 | old 2");
        live.edit(&[("var count = 0", "var before = Vec3.up\nvar count = 50"), ("var gone = 1", ""), ("old", "new")]);
        assert_eq!(live.frames(1), "new 3");
        assert!(live.game.script.global("gone").is_none());
    }

    new_variables_get_their_first_values_in_order(live = "
        var base = 1
        fn twice(n) { print(\"twice\"); return n * 2 }
        fn update() { base = 10 }
    ") {
        live.frames(1);
        let added = "var list = []
            var double = twice(base)
            var size: float = if double > 5 { double + 1 } else { 0 }
            var table = { [double]: self.name, scaled: [1, 2].map(n => n * base) }
            fn show() { return [list, double, size, table] }
            fn update";
        live.edit(&[("fn update", added)]);
        assert_eq!(live.call("show"), "[[], 20, 21, { 20: \"main\", scaled: [10, 20] }]");
        live.edit(&[]);
        assert_eq!(live.frames(0), "twice");
    }

    a_first_value_that_fails_is_tried_again_once_it_is_mended(live = "fn make() { throw \"no\" }") {
        live.edit(&[("fn make", "var made = make()\nvar after = 1 + 1\nfn make")]);
        assert!(live.frames(0).contains("no") && live.game.script.global("made").is_none());
        assert_eq!(live.game.get::<i64>("after"), 2);
        live.edit(&[("throw \"no\"", "return 7")]);
        assert_eq!(live.game.get::<i64>("made"), 7);
    }

    constants_take_their_new_values(live = "
        const SPEED = 2
        const UP = Vec2(0, SPEED)
        const FAST = UP * 10
        const TABLE = squares()
        const SEEN = []
        const HERO = Hero()
        var score = 0
        class Hero { const REACH = 1; var hits = 0; fn hit() { self.hits += 1 } }
        fn squares() { return range(3).map(n => n * n) }
        fn update() { SEEN.push(1); HERO.hit() }
        fn show() { return [SPEED, FAST, TABLE, SEEN, HERO] }
    ") {
        live.frames(1);
        live.edit(&[("SPEED = 2", "SPEED = 3"), ("n * n", "n * n * n"), ("REACH = 1", "REACH = 4"), ("+= 1", "+= score")]);
        assert_eq!(live.call("show"), "[3, (0, 30), [0, 1, 8], [1], Hero { REACH: 4, hits: 1 }]");
    }

    a_constant_follows_every_edit_of_what_it_runs(live = "
        const WIDTH = width()
        const LEFT = 100 - WIDTH
        const BUILT = build(x => x * 2)
        const FIRST = even(2)
        const SECOND = odd(1)
        fn width() { return 30 }
        fn build(f) { return apply(f) }
        fn apply(f) { return f(2) }
        fn even(n) { return if n == 0 { \"even\" } else { odd(n - 1) } }
        fn odd(n) { return if n == 0 { \"odd\" } else { even(n - 1) } }
        fn show() { return [LEFT, BUILT, FIRST, SECOND] }
    ") {
        live.edit(&[("100 - WIDTH", "WIDTH - 100"), ("x * 2", "x * 3"), ("\"even\"", "\"pair\"")]);
        assert_eq!(live.call("show"), "[-70, 6, \"pair\", \"pair\"]");
    }

    code_that_is_used_again_follows_the_numbers_that_an_edit_has_moved(live = "
        class Crate { var loot = \"key\" }
        var crate = Crate()
        fn left() { return \"left {crate.loot}\" }
        fn right() { return \"right {crate.loot}\" }
        fn show() { return [left(), right(), { at: crate is Crate }, (() => left)()()] }
    ") {
        let before = live.call("show");
        live.edit(&[("class Crate {", "var first = { new: \"text\" }\nfn early() { return [2.5, () => 1] }\nclass Crate { var lid;")]);
        assert_eq!(live.call("show"), before);
        live.edit(&[("left {", "LEFT {")]);
        assert_eq!(live.call("show"), before.replace("left", "LEFT"));
    }

    a_value_that_no_longer_fits_its_type_starts_again(live = "
        var whole = 3
        var mode = \"walk\"
        fn show() { return [type_of(whole), mode] }
    ") {
        let notes = live.edit_with_notes(&[("whole = 3", "whole: float = 0"), ("mode = \"walk\"", "mode: int = 9")]);
        assert_eq!(notes, "'mode' takes its first value: what it held does not have the type int");
        assert_eq!(live.call("show"), "[\"float\", 9]");
    }

    instances_gain_and_lose_fields_and_stay_themselves(live = "
        class Crate { var old = 1; var loot = \"key\"; var next }
        var crate = Crate()
        crate.next = crate
        crate.loot = \"gem\"
        var others = [crate, Crate()]
        var by_crate = { [crate]: \"found\" }
        fn watch() { print(crate.waittill(\"opened\")) }
        thread watch()
        fn show() {
            crate.notify(\"opened\", \"heard\")
            return [crate, others[1].loot, others[0] == crate, crate.next == crate, by_crate[crate], crate is Crate]
        }
    ") {
        let held = live.game.script.global("crate").unwrap();
        let fields = "var at = Vec3(1, 2, 3); var tags = []; var loot = \"key\"; var label = self.loot + others.length";
        live.edit(&[("var old = 1; var loot = \"key\"", fields), ("var others", "var n = 0\nvar others")]);
        let crate_text = "Crate { at: (1, 2, 3), tags: [], loot: \"gem\", label: \"gem2\", next: Crate {...} }";
        assert_eq!(live.call("show"), format!("[{crate_text}, \"key\", true, true, \"found\", true]"));
        assert_eq!(live.frames(0), "heard");
        assert!(held.to_string() == crate_text && Some(held) == live.game.script.global("crate"));
    }

    each_instance_gets_a_first_value_of_its_own(live = "
        behavior Named { var name = \"a\" }
        class Unit with Named { }
        var units = [Unit(), Unit()]
        fn show() { return units }
    ") {
        let changes = [("var name", "var bag = [0]; var name"), ("{ return", "{ units[0].bag.push(1); return")];
        live.edit(&changes);
        assert_eq!(live.call("show"), "[Unit { bag: [0, 1], name: \"a\" }, Unit { bag: [0], name: \"a\" }]");
    }

    an_instance_of_a_class_that_is_gone_keeps_its_code_until_the_class_is_back(live = "
        class Ghost { var n = 1; fn boo() { return \"boo\" + self.n } }
        var ghost = Ghost()
        fn show() { return ghost.boo() }
    ") {
        let notes = live.edit_with_notes(&[("class Ghost", "class Spirit"), ("= Ghost()", "= null")]);
        assert_eq!(notes, "an instance keeps its old code: the class Ghost is gone");
        assert_eq!(live.call("show"), "boo1");
        live.edit(&[("class Spirit", "class Ghost"), ("\"boo\"", "\"hello\"")]);
        assert_eq!(live.call("show"), "hello1");
    }

    a_map_outlives_its_literal(live = "
        var stats = { hp: 3, mp: 1 }
        stats.xp = 2
        fn walk() { for key, value in stats { print(key, value); wait(0) } }
        thread walk()
    ") {
        live.edit(&[("{ hp: 3, mp: 1 }", "{ luck: 0, hp: 3 }")]);
        assert_eq!(live.frames(3), "mp 1 | xp 2");
    }

    a_source_with_mistakes_changes_nothing(live = "
        var count = 0
        fn update() { count += 1; print(count) }
    ") {
        live.frames(1);
        let error = live.try_edit(&[("var count = 0", "var extra = 1\nvar count = 0"), ("print(count)", "print(cuont, nope)")]);
        let error = error.unwrap_err();
        assert_eq!((error.kind(), error.mistakes().len()), (cogc::ErrorKind::Load, 2));
        assert!(error.to_string().contains("'cuont' is not defined, did you mean 'count'?"));
        assert_eq!(live.frames(1), "2");
        assert!(live.game.script.global("extra").is_none());
        live.edit(&[("print(count)", "print(-count)")]);
        assert_eq!(live.frames(1), "-3");
    }

    an_error_is_reported_again_after_an_edit_and_not_otherwise(live = "fn update() { throw \"broken\" }") {
        assert_eq!(live.frames(2).matches("broken").count(), 1);
        live.edit(&[]);
        assert_eq!(live.frames(1), "");
        live.edit(&[("broken", "still broken")]);
        assert_eq!(live.frames(2).matches("still broken").count(), 1);
    }
}
