//! q0lang under a host: by itself, and as the object and frame scripts of an entity.

use super::fixture::{assert_fails, both_ways, every_way, jit_only};
use cogc::{Call, Engine, Entity, ErrorKind, Result, Value};
use std::sync::{Arc, Mutex};

#[test]
fn a_host_loads_it_and_reaches_its_variables_and_functions() {
    both_ways(|way| {
        let source = "hud.lives = 3\npb func hit damage {\n  hud.lives = hud.lives - damage\n  return hud.lives % 0\n}
            held = lamp\nq0shell.print! twice(GRAVITY), audio.name()\npb func spin {\n  while true {\n  }\n}";
        let path = way.write("main.q0l", source);
        let (engine, log) = way.engine(&[&path], &|engine| {
            engine.constant("GRAVITY", 4)?;
            engine.typed_function("fn audio.name(track = \"theme\")", |track: String| track)?;
            engine.typed_leaf("fn twice(n)", |n: i64| n * 2)
        })?;
        let script = engine.load(&path)?;
        assert_eq!((log.take(), script.entity().name()), (vec!["8 theme".to_owned()], "main".into()));
        script.set_global("hud.lives", 10)?;
        assert!(script.typed_function::<(i64,), f64>("hit")?.call((4,))?.is_nan());
        let read = ["hud.lives", "held", "lamp", "absent"].map(|name| script.global(name));
        assert_eq!(read, [Some(Value::Float(6.0)), Some("lamp".into()), None, None]);
        assert!(script.function("twice").is_none());
        assert_fails(script.set_global("hit()", 1), ErrorKind::Refused, "not a name");
        assert_eq!(script.call(&script.function("spin").unwrap(), vec![])?.run(1000)?, cogc::Status::Paused);
        Ok(())
    });
}

fn declare_stage(engine: &Engine, door: &Arc<Mutex<Option<Entity>>>) -> Result<()> {
    let door = Arc::clone(door);
    engine.declare("event mouse.click")?;
    engine.property("input.left: bool", || true)?;
    engine.property("frame: int", || 7)?;
    engine.property("door: Entity", move || door.lock().unwrap().clone())?;
    engine.function("fn q0light.on!(light)", |call: &mut Call| {
        call.entity().unwrap().add_tag(call.args[0].as_str().unwrap())
    })?;
    engine
        .entity_type()
        .getter("x: float", |entity| f64::from(entity.position()[0]))?
        .setter("x", |entity, x: f64| entity.set_position([x as f32, 0.0, 0.0]))?;
    Ok(())
}

#[test]
fn the_scripts_of_one_entity_share_what_they_set_and_define() {
    every_way(|way| {
        let general = "speed = 2\npi = 3\nkind = lamp\nlisten mouse.click clicked\nlisten mouse.click clicked
            pb func step by {\n  self.x = self.x + by * speed\n  return later()\n}";
        let frame = "pb func later {\n  return runs\n}\nif runs + '' == 'runs' {\n  runs = 0\n}
            for k in range(50) {\n  runs = step(1) + 1\n}\nspeed = speed + 1\ndoor.x = frame / 2\nq0light.on! door
            q0shell.print! self.name, self.x, runs, pi, kind == lamp, input.left\ninput.left = false
            pb func clicked who {\n  q0shell.print! who, input.left, self.x\n}";
        let (general, frame) = (way.write("general.q0l", general), way.write("frame.q0lang", frame));
        let door = Arc::default();
        let (engine, log) = way.engine(&[&general, &frame], &|engine| declare_stage(engine, &door))?;
        let world = engine.world();
        let (general, frame) = (world.compile(&general)?, world.compile(&frame)?);
        *door.lock().unwrap() = Some(world.spawn("door")?);
        let (a, b) = (world.spawn("a")?, world.spawn("b")?);
        world.attach(&a, &general)?;
        world.attach(&b, &general)?;
        [&a, &a, &b].into_iter().try_for_each(|entity| world.run(entity, &frame))?;
        assert_eq!(log.take(), ["a 100 50 3 true true", "a 250 100 3 true true", "b 100 50 3 true true"]);
        let door = door.lock().unwrap().take().unwrap();
        assert_eq!((door.position()[0], a.has_tag("door")), (3.5, true));
        world.send(&b, "clicked", &[door.into()])?;
        // As when scenes change.
        let next = world.switch_scene(&a, &[])?;
        world.emit(Some(&next), "mouse.click", &["stage".into()])?;
        assert_eq!(log.take(), ["door false 100", "stage false 0"]);
        Ok(())
    });
}

#[test]
fn a_handler_is_looked_up_when_its_event_comes() {
    both_ways(|way| {
        let path =
            way.write("main.q0l", "listen mouse.click absent\nlisten mouse.click gone\nxlisten mouse.click gone");
        let (engine, log) = way.engine(&[&path], &|engine| declare_stage(engine, &Arc::default()))?;
        engine.load(&path)?;
        engine.world().emit(engine.world().entities().first(), "mouse.click", &["stage".into()])?;
        let lines = log.take();
        assert!(lines.len() == 1 && lines[0].contains("main.q0l:1: there is no function 'absent'"), "{lines:?}");
        Ok(())
    });
}

#[test]
fn a_reload_changes_functions_and_frame_scripts_and_keeps_variables() {
    jit_only(|way| {
        let general = "score.n = 1\nheld = lamp\nlisten mouse.click clicked
            pb func clicked who {\n  score.n = score.n + 1\n  q0shell.print! score.n\n}";
        let (path, frame) = (way.write("general.q0l", general), way.write("frame.q0l", "clicked(1)"));
        let (engine, log) = way.engine(&[], &|engine| declare_stage(engine, &Arc::default()))?;
        let (world, entity) = (engine.world(), engine.world().spawn("a")?);
        let (script, frame) = (world.attach(&entity, &world.compile(&path)?)?, world.compile(&frame)?);
        world.run(&entity, &frame)?;
        let edited = "score.old = score.n\n  score.n = score.n * 10\n  q0shell.print! score.old, held == lamp, fresh";
        way.write("general.q0l", &general.replace("score.n = score.n + 1", edited));
        way.write("frame.q0l", "q0shell.print! 'frame'\nclicked(2)");
        assert!(world.reload_files()?.is_some_and(|report| report.is_clean()));
        world.emit(Some(&entity), "mouse.click", &["a".into()])?;
        world.run(&entity, &frame)?;
        assert_eq!(log.take(), ["2", "2 true fresh", "20", "frame", "20 true fresh", "200"]);
        assert_eq!(script.global("score.n"), Some(Value::Float(200.0)));
        Ok(())
    });
}
