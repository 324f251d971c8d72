//! Several OS threads at one world, and at several.

use super::fixture::{both_ways, every_way};
use cogc::{Array, Value};
use std::sync::{Arc, Barrier, Mutex};
use std::thread::scope;

#[test]
fn the_api_is_send_and_sync() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(cogc::Engine, cogc::World, cogc::Script, cogc::Thread, Value, cogc::Error, cogc::Reply)>();
}

#[test]
fn track_does_not_deadlock_against_an_engine_thread_that_holds_its_mutex() {
    every_way(|way| {
        let (tracked, meeting): (Arc<Mutex<Vec<Value>>>, _) = (Arc::default(), Arc::new(Barrier::new(2)));
        let source = "var spot = [0, 0]\nfn run() { for i in range(50) { track(spot) }; return spot[0] }";
        let game = way.load_with(source, &|engine| {
            let (keep, meeting) = (Arc::clone(&tracked), Arc::clone(&meeting));
            engine.function("fn track(position)", move |call| {
                meeting.wait();
                keep.lock().unwrap().push(call.args[0].clone());
                meeting.wait();
            })
        })?;
        scope(|scope| {
            scope.spawn(|| {
                for frame in 0..50 {
                    // The script is inside `track` and wants the mutex, while this wants the world.
                    let held = tracked.lock().unwrap();
                    meeting.wait();
                    held.iter().for_each(|spot| spot.to::<Array>().unwrap().write().unwrap()[0] = frame.into());
                    drop(held);
                    meeting.wait();
                }
            });
            assert_eq!(game.call("run", &[])?, 49.into());
            Ok(())
        })
    });
}

#[test]
fn a_guard_is_one_step_to_other_os_threads_while_a_script_runs() {
    both_ways(|way| {
        let game = way.load(
            "var pair = [0, 0]\nvar stop = false\nfn churn() { while not stop { level.junk = [[1], \"a{pair}\"] } }",
        )?;
        let pair = game.get::<Array>("pair");
        let count = || {
            for _ in 0..200 {
                let mut guard = pair.write().unwrap();
                let count = guard[0].to::<i64>().unwrap();
                assert_eq!(guard[1].to_string(), count.to_string());
                (guard[0], guard[1]) = ((count + 1).into(), (count + 1).to_string().into());
            }
        };
        scope(|scope| {
            let script = scope.spawn(|| game.call("churn", &[]));
            let counted = [scope.spawn(count), scope.spawn(count)].map(|counter| counter.join().is_ok());
            game.script.set_global("stop", true)?;
            assert_eq!((counted, pair.to_vec()), ([true; 2], vec![400.into(), "400".into()]));
            script.join().unwrap().map(drop)
        })
    });
}

#[test]
fn calls_from_two_os_threads_do_not_interleave() {
    both_ways(|way| {
        let game = way.load(
            "var total = 0\nfn add() { var was = total; for i in range(50000) { total += 1 }; return total - was }",
        )?;
        let add = || (0..20).for_each(|_| assert_eq!(game.call("add", &[]).unwrap(), 50_000.into()));
        scope(|scope| drop([scope.spawn(add), scope.spawn(add)]));
        assert_eq!(game.get::<i64>("total"), 2_000_000);
        Ok(())
    });
}

#[test]
fn worlds_run_in_parallel() {
    every_way(|way| {
        // A leaf holds its world's lock, so the two can only meet if the worlds share none.
        let meeting = Arc::new(Barrier::new(2));
        let game = way.load_with("fn run(n) { meet(); return range(n).map(i => [i]).pop()[0] }", &|engine| {
            let meeting = Arc::clone(&meeting);
            engine.typed_leaf("fn meet()", move || _ = meeting.wait())
        })?;
        let run =
            |n: i64| game.engine.new_world().load(way.path("main.cog"))?.typed_function::<_, i64>("run")?.call((n,));
        let results =
            scope(|scope| [500, 600].map(|n| scope.spawn(move || run(n))).map(|run| run.join().unwrap().unwrap()));
        assert_eq!(results, [499, 599]);
        Ok(())
    });
}

#[test]
fn cloning_and_dropping_a_handle_does_not_wait_for_the_world() {
    both_ways(|way| {
        let game = way.load("var list = [1]")?;
        let (list, other) = (game.get::<Array>("list"), game.get::<Array>("list"));
        let _guard = list.read()?;
        // If it waited, the watchdog would bark.
        scope(|scope| scope.spawn(|| drop([other.clone(), other])).join().unwrap());
        Ok(())
    });
}
