//! A host that drives the scene itself: entities, their fields, events, frame scripts and scene switches.

use super::fixture::{assert_fails, both_ways, every_way, jit_only};
use cogc::{Call, Engine, Entity, ErrorKind, Result, Storage, Value};

fn declare_stage(engine: &Engine) -> Result<()> {
    engine.declare("event mouse.click")?;
    engine.declare("event door.opened")?;
    engine.property("input.left: bool", || true)?;
    engine.caller_property("whose: string", |entity| entity.map_or("nobody".to_owned(), Entity::name))?;
    engine.function("fn gorun!(target)", |call: &mut Call| call.entity().unwrap().add_tag("running"))?;
    engine
        .entity_type()
        .getter("x: float", |entity| f64::from(entity.position()[0]))?
        .setter("x", |entity, x: f64| entity.set_position([x as f32, 0.0, 0.0]))?
        .method("fn label(prefix)", |entity, call| format!("{}{}", call.args[0], entity.name()))?;
    Ok(())
}

#[test]
fn a_host_adds_fields_to_entities_and_properties_to_scripts() {
    every_way(|way| {
        way.write("tools.cog", "print(whose)");
        let source = "use tools\nvar x = \"own\"\nvar size = 2
            for i in range(300) { self.x += self.size }
            gorun! 0
            print(self.x, x, self.position, input.left, whose, self.label(\"#\"), self.has_tag(\"running\"))
            var other = Scene.spawn(\"other\")\nother.destroy()
            try { print(other.x) } catch e { print(e) }";
        let game = way.load_with(source, &declare_stage)?;
        let expected =
            ["nobody", "600 own (600, 0, 0) true main #main true", "cannot use 'x': the entity was destroyed"];
        assert_eq!(game.log.take(), expected);
        Ok(())
    });
}

#[test]
fn properties_are_checked_at_load() {
    jit_only(|way| {
        for (source, words) in [
            ("whose = 1", "'whose' is given by the host"),
            ("input.left = true", "cannot be assigned"),
            ("print(input.left())", "is a value, not a function"),
            ("print(input.lfet)", "did you mean 'left'?"),
            ("listen(door.opend, print)", "did you mean 'opened'?"),
        ] {
            assert_fails(way.load_with(source, &declare_stage), ErrorKind::Load, words);
        }
        Ok(())
    });
}

#[test]
fn events_reach_one_entity_in_the_order_of_subscribing() {
    every_way(|way| {
        let path = way.write(
            "button.cog",
            "fn first(who) { print(self.name, \"first\", who); xlisten(mouse.click, second) }
            fn second() { print(\"second\") }
            fn broken() { throw \"oops\" }
            for f in [first, broken, second, first] { listen(mouse.click, f) }
            xlisten(door.opened, first)",
        );
        let (engine, log) = way.engine(&[&path], &declare_stage)?;
        let (world, button) = (engine.world(), engine.world().compile(&path)?);
        let (a, b) = (world.spawn("a")?, world.spawn("b")?);
        world.attach(&a, &button)?;
        assert!(a.listens_to("mouse.click") && !a.listens_to("door.opened") && !b.listens_to("mouse.click"));
        world.attach(&b, &button)?;
        world.emit(Some(&b), "mouse.click", &["left".into()])?;
        let lines = log.take();
        assert_eq!((lines.len(), &*lines[0], &*lines[2]), (3, "b first left", "second"));
        assert!(lines[1].contains("button.cog:3: oops"), "{lines:?}");
        world.emit(Some(&b), "mouse.click", &["again".into()])?;
        world.emit(None, "mouse.click", &["nobody".into()])?;
        world.destroy(&a)?;
        world.emit(Some(&a), "mouse.click", &["dead".into()])?;
        assert_eq!(log.take(), ["b first again"]);
        Ok(())
    });
}

#[test]
fn a_frame_script_runs_beside_the_entitys_own() {
    both_ways(|way| {
        let own = way.write("own.cog", "import q0.input\nvar runs = 0\nfn hit(by) { return runs + by }");
        let frame = "var n = 0\nn += 1\nself.runs += n\nfn f() { print(\"once\") }\nlisten(mouse.click, f)";
        let (frame, broken) =
            (way.write("frame.cog", frame), way.write("broken.cog", "fn update() { print(1) }\nthrow 7"));
        let (engine, log) = way.engine(&[&own, &frame, &broken], &declare_stage)?;
        let world = engine.world();
        let (own, frame, broken) = (world.compile(&own)?, world.compile(&frame)?, world.compile(&broken)?);
        let entity = world.spawn("clip")?;
        assert_fails(world.attach(&entity, &broken), ErrorKind::Script, "7");
        world.attach(&entity, &own)?;
        assert_fails(world.attach(&entity, &own), ErrorKind::Refused, "has a script already");
        (0..3).try_for_each(|_| world.run(&entity, &frame))?;
        world.step(0.25)?;
        world.emit(Some(&entity), "mouse.click", &[])?;
        assert_eq!(log.take(), ["once"]);
        assert_eq!(world.send(&entity, "hit", &[10.into(), "extra".into()])?, Value::from(13));
        assert_eq!(world.send(&entity, "absent", &[])?, Value::Null);
        assert_eq!(own.imports(), ["q0.input"]);
        assert_fails(engine.new_world().run(&entity, &frame), ErrorKind::Refused, "cannot be used in another");
        Ok(())
    });
}

#[test]
fn a_scene_switch_leaves_only_what_is_kept() {
    jit_only(|way| {
        let game = way.load(
            "level.score = 1\ngame.best = 2\nScene.spawn(\"bat\")\nconst hud = Scene.canvas(\"hud\")
            hud.set_text(\"score\", 5)\nhud.set_visible(\"score\", false)\nfn on_destroy() { print(\"gone\") }",
        )?;
        let world = game.engine.world();
        let [element] = &world.canvas_elements()[..] else { panic!("one element was set") };
        let properties = (element.text.as_deref(), element.visible, element.value);
        assert_eq!((&*element.canvas, &*element.id, properties), ("hud", "score", (Some("5"), Some(false), None)));
        let (stage, hero) = (world.entities().remove(0), world.spawn("hero")?);
        let next = world.switch_scene(&stage, std::slice::from_ref(&hero))?;
        assert!(world.canvas_elements().is_empty());
        assert_eq!(
            (Value::from(world.level()).to_string(), Value::from(world.game()).to_string()),
            ("{}".into(), "{ best: 2 }".into())
        );
        assert_eq!(
            (game.log.take(), stage.is_alive(), next.name()),
            (vec!["gone".to_owned()], false, "main".to_owned())
        );
        assert_eq!(world.entities(), [hero, next]);
        Ok(())
    });
}

#[test]
fn scripts_reach_no_disk_until_the_host_lets_them() {
    jit_only(|way| {
        let source =
            "fn save() { q0shell.write! \"a.txt\", 1 }\nfn keep() { storage.set(\"a\", 2); return storage.get(\"a\") }";
        let game = way.load(source)?;
        assert_fails(game.call("save", &[]), ErrorKind::Script, "no folder is granted");
        assert_fails(game.call("keep", &[]), ErrorKind::Script, "the shell host and the player have it");
        game.engine.world().grant_folder(way.path("granted"))?;
        game.call("save", &[])?;
        assert_eq!(std::fs::read_to_string(way.path("granted/a.txt")).unwrap(), "1");
        for storage in [Storage::in_memory(), Storage::in_folder(way.path("kept"))] {
            game.engine.world().set_storage(storage);
            assert_eq!(game.call("keep", &[])?, Value::from(2));
        }
        assert!(way.path("kept/storage.json").is_file());
        Ok(())
    });
}
