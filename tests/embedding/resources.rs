//! What is given back when a host lets go.

use super::fixture::{both_ways, every_way};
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
            engine.leaf("fn track(value)", move |value: Value| kept.lock().unwrap().push((value, witness.clone())))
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
    const ALONE: &str = "COG_TEST_ALONE";
    // The size of the process only means something while no other test runs in it.
    if std::env::var_os(ALONE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let output = alone.arg("dropping_everything_frees_the_world").env(ALONE, "1").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(text.contains("1 passed"), "{text}");
    }
    both_ways(|way| {
        let game = way.load("var big = range(50000).map(n => [n, \"item {n}\"])\nvar ring = [big]\nring.push(ring)")?;
        let measure = |worlds: usize| {
            for _ in 0..worlds {
                let script = game.engine.new_world().load(way.path("main.cog")).unwrap();
                assert!(script.world().memory_used() > 2 << 20);
                let _outlives = (script.global("ring"), drop(script));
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
