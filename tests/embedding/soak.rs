//! A game that runs for long, and one that many OS threads use at once.

use super::fixture::{is_alone, jit_only};
use cogc::{Array, Engine, Map, Result, Value};
use std::sync::atomic::{AtomicBool, Ordering};

const GAME: &str = r#"
class Shot { var at = Vec3.zero; var owner; var trail = [] }
var shots = array(200, null)
var names = {}
var pair = [0, 0]
var door = {}
fn guard(n) {
    door.endon("closed")
    try { while true { names["guard {n % 50}"] = door.waittill("knock") } } finally { names.remove("guard {n % 50}") }
}
fn abandoned() { ({}).waittill("never") }
fn fail(n) { wait(0); throw { code: n } }
fn catcher(n) { try { await async fail(n) } catch e { level.last = json.decode(json.encode(e)) } }
fn update(dt) {
    var n = time.frame
    var shot = Shot()
    shot.owner = () => shot
    shot.trail.push("frame {n}".repeat(n % 7 * n % 600))
    shots[n * 7 % 200] = shot
    thread guard(n)
    thread abandoned()
    thread catcher(n)
    door.notify(if n % 9 == 0 { "closed" } else { "knock" }, [n])
    var spark = Scene.spawn("spark {n}", { tags: ["tag {n}"] })
    spark.every(0.01, () => spark.position.x += 1)
    after(0.1, () => spark.destroy())
    after(1e9, () => shot).stop()
    level["key {n}"] = hold([n, "text {n}"])
    level.remove("key {n - 20}")
}
"#;

fn declare(engine: &Engine) -> Result<()> {
    engine.typed_function("fn hold(value)", |value: Value| value)
}

/// `COG_SOAK_FRAMES=1000000 cargo test --test embedding memory_stays_flat` is the long run.
#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat() -> Result<()> {
    if !is_alone("memory_stays_flat", &[]) {
        return Ok(());
    }
    let frames: usize = std::env::var("COG_SOAK_FRAMES").map_or(60_000, |text| text.parse().unwrap());
    let engine = Engine::new();
    engine.on_log(|line| panic!("{line:?}"));
    declare(&engine)?;
    engine.load_source("main", GAME)?;
    let peak_kilobytes = || -> Result<usize> {
        (0..frames / 2).try_for_each(|_| engine.world().step(1.0 / 60.0))?;
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        Ok(status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap())
    };
    let (halfway, end) = (peak_kilobytes()?, peak_kilobytes()?);
    assert!(end < halfway + 1024, "the peak went from {halfway} KB to {end} KB");
    Ok(())
}

#[test]
fn many_os_threads_share_values_while_scripts_run_and_reload() {
    jit_only(|way| {
        let game = way.load_with(GAME, &declare)?;
        let (pair, names, shots) = (game.get::<Array>("pair"), game.get::<Map>("names"), game.get::<Array>("shots"));
        let is_over = AtomicBool::new(false);
        let share = |number: usize| {
            let mut counted = 0;
            while counted == 0 || !is_over.load(Ordering::Relaxed) {
                let mut guard = pair.write().unwrap();
                let count = guard[0].to::<i64>().unwrap();
                assert_eq!(guard[1].to_string(), count.to_string());
                (guard[0], guard[1]) = ((count + 1).into(), (count + 1).to_string().into());
                drop(guard);
                counted += 1;

                let key = format!("host {number}");
                names.set(key.as_str(), vec![counted]).unwrap();
                // An instance that is held across a reload takes on its new fields.
                let shot = shots.get(counted as usize % 200).and_then(|shot| shot.to::<cogc::Object>());
                std::thread::sleep(std::time::Duration::from_micros(200));
                assert!(shot.is_none_or(|shot| shot.get("at").is_some()));
                assert_eq!(names.get(key.as_str()).unwrap().to_string(), format!("[{counted}]"));
            }
            counted
        };
        std::thread::scope(|scope| {
            let sharers: Vec<_> = (0..8).map(|number| scope.spawn(move || share(number))).collect();
            let played = (0..12).try_for_each(|edit| {
                game.script.reload(GAME.replace("var owner", &format!("var new{edit} = [{edit}]; var owner")))?;
                (0..100).try_for_each(|_| game.step())?;
                game.engine.world().collect_garbage()
            });
            is_over.store(true, Ordering::Relaxed);
            let counted: i64 = sharers.into_iter().map(|sharer| sharer.join().unwrap()).sum();
            assert_eq!((pair.get(0), game.log.take()), (Some(counted.into()), vec![]));
            played
        })
    });
}
