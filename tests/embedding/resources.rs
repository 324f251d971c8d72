//! What is given back when a host lets go.

use super::fixture::{both_ways, every_way, is_alone};
use cogc::Value;
use std::sync::{Arc, Mutex};

#[test]
fn dropping_everything_drops_the_hosts_closures() {
    every_way(|way| {
        let witness = Arc::new(());
        let source = "track([1])\nthread ask()\nevery(1, () => 1)\nfn spin() { while true { } }";
        let game = way.load_with(source, &|engine| {
            // The closures hold values and replies of the world that holds the closures.
            let (kept, replies, witness) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()), Arc::clone(&witness));
            engine.function("fn ask()", move |call| replies.lock().unwrap().push(call.wait()))?;
            engine
                .typed_leaf("fn track(value)", move |value: Value| kept.lock().unwrap().push((value, witness.clone())))
        })?;
        let mut paused = game.thread("spin", &[])?;
        paused.run(100)?;
        drop(game);
        assert!(Arc::strong_count(&witness) > 1);
        drop(paused);
        assert_eq!(Arc::strong_count(&witness), 1);
        Ok(())
    });
}

#[test]
fn dropped_handles_and_dropped_calls_become_garbage() {
    both_ways(|way| {
        let game = way.load(
            "fn make() { return [\"x\".repeat(100000)] }\nfn hold() { var a = make(); while a[0] != \"\" { } }",
        )?;
        game.engine.world().set_memory_limit(8 << 20);
        for _ in 0..500 {
            game.call("make", &[])?;
            assert_eq!(game.thread("hold", &[])?.run(20_000)?, cogc::Status::Paused);
        }
        Ok(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn dropping_everything_frees_the_world() {
    if !is_alone("dropping_everything_frees_the_world", &[]) {
        return;
    }
    both_ways(|way| {
        let game = way.load("var big = range(50000).map(n => [n, \"item {n}\"])\nvar ring = [big]\nring.push(ring)")?;
        let measure = |worlds: usize| {
            for _ in 0..worlds {
                let script = game.engine.new_world().load(way.path("main.cog")).unwrap();
                assert!(script.world().memory_used() > 2 << 20);
                let ring = script.global("ring");
                drop(script);
                drop(ring);
            }
            let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
            let mappings = std::fs::read_to_string("/proc/self/maps").unwrap().lines().count();
            (pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096, mappings)
        };
        let (before, after) = (measure(5), measure(40));
        assert!(after.0 < before.0 + (20 << 20) && after.1 < before.1 + 20, "from {before:?} to {after:?}");
        Ok(())
    });
}

#[test]
fn fresh_arguments_and_results_of_host_calls_survive_collections_and_are_collected() {
    both_ways(|way| {
        let source = "fn run() {
            var total = 0
            for i in range(30000) { total += unwrap([[i], \"n{i}\".repeat(20)])[0] }
            for i in range(1000) { page() }
            for i in range(1000) { leaf_page() }
            return total
        }";
        let game = way.load_with(source, &|engine| {
            engine.typed_function("fn unwrap(pair)", |pair: Vec<Value>| pair[0].clone())?;
            engine.typed_function("fn page()", || "x".repeat(100_000))?;
            engine.typed_leaf("fn leaf_page()", || "x".repeat(100_000))
        })?;
        game.engine.world().set_memory_limit(8 << 20);
        assert_eq!(game.call("run", &[])?, 449_985_000.into());
        Ok(())
    });
}

#[test]
fn garbage_does_not_count_against_what_the_host_stores() {
    both_ways(|way| {
        let source = "var big\nfn take(text) { big = null }\nfn fetch() { big = null; big = page() }";
        let page = || Value::from("x".repeat(5 << 20));
        let game = way.load_with(source, &|engine| engine.typed_function("fn page()", page))?;
        game.engine.world().set_memory_limit(8 << 20);
        for _ in 0..3 {
            game.script.set_global("big", page())?;
            game.script.set_global("big", Value::Null)?;
        }
        (0..3).try_for_each(|_| game.call("take", &[page()]).map(drop))?;
        for _ in 0..3 {
            game.thread("take", &[page()])?.run(u64::MAX)?;
            game.engine.world().level().set("page", page())?;
            game.engine.world().level().remove("page");
        }
        (0..3).try_for_each(|_| game.call("fetch", &[]).map(drop))
    });
}

#[test]
fn a_host_can_collect_in_its_spare_time() {
    both_ways(|way| {
        let game = way.load("var spike = range(200_000).map(n => [n])")?;
        let world = game.engine.world();
        world.collect_garbage()?;
        let before = world.heap_stats();
        game.script.set_global("spike", ())?;
        assert!(!world.collect_for(std::time::Duration::ZERO)?, "no time is too little");
        while !world.collect_for(std::time::Duration::from_micros(100))? {}
        let after = world.heap_stats();
        assert_eq!(after.major_collections, before.major_collections + 1);
        assert!(after.bytes < before.bytes / 8, "{before:?} and then {after:?}");
        Ok(())
    });
}

#[test]
fn a_refused_store_leaves_a_container_free_for_another_world() {
    both_ways(|way| {
        let (first, second) = (way.load("var count: int = 0")?, way.load("var anything = 0")?);
        let array = cogc::Value::array([1.into()]);
        assert!(first.script.set_global("count", array.clone()).is_err());
        second.script.set_global("anything", array)
    });
}

#[test]
fn a_very_long_function_runs_on_a_small_stack() {
    both_ways(|way| {
        let game = way.load(&format!("fn sum(two) {{ return 0{} }}", " + two".repeat(3000)))?;
        let sum = game.script.typed_function::<(i64,), i64>("sum")?;
        let worker = std::thread::Builder::new().stack_size(256 << 10).spawn(move || sum.call((2,)));
        assert_eq!(worker.unwrap().join().unwrap()?, 6000);
        Ok(())
    });
}

#[test]
fn a_spike_is_collected_while_the_game_plays_on() {
    both_ways(|way| {
        let source = "var spike = range(300_000).map(n => [n])
            var large = range(8).map(n => array(200_000, n))
            fn update(dt) { level.litter = array(1000, dt) }";
        let game = way.load(source)?;
        let world = game.engine.world();
        world.collect_garbage()?;
        let full = world.memory_used();
        game.script.set_global("spike", ())?;
        game.script.set_global("large", ())?;
        // Far less is allocated meanwhile than would start a major collection by itself.
        for _ in 0..10_000 {
            world.step(0.01)?;
            if world.memory_used() < full / 8 {
                return Ok(());
            }
        }
        panic!("{} bytes of {full} are still held", world.memory_used());
    });
}
