//! Bodies, links and collisions.

use super::*;

const WEIGHTLESS: &str = "[physics]\ngravity = [0, 0]\nrunning = true\n";
const FALLING: &str = "[physics]\ngravity = [0, 100]\nrunning = true\n";
const FLOOR: &str = "[[object]]\nname = 'ground'\nshape = 'rect'\nx = 50\ny = 95\nwidth = 100\nheight = 10\nbody = { kind = 'fixed' }\n";

fn ball(more: &str) -> String {
    square("ball", 50, 20, "#f00", &format!("body = {{ {more} }}"))
}

#[test]
fn physics_waits_to_be_started_and_can_be_paused_and_reset() {
    let script = r#"
        wait(0.2); print(ball.y)
        q0physics.start!
        wait(0.2); print(round(ball.y))
        q0physics.pause!
        wait(0.2); print(round(ball.y), ball.velocity_y)
        q0physics.reset!
        wait(0.2); print(ball.y)"#;
    let game = Game::new(&format!("[physics]\ngravity = [0, 0]\n{}", ball("velocity = [0, 100]")), script);
    game.play(5).shows(&[(50, 40, RED), (50, 20, BLACK)]);
    game.play(8).printed(&["20", "40", "40 100", "20"]).shows(&[(50, 20, RED), (50, 40, BLACK)]);
}

#[test]
fn push_adds_velocity_sets_and_teleport_keeps_it() {
    let script = r#"
        q0physics.velocity! "ball", 10, 0
        q0physics.push! "ball", 10, 0
        q0physics.push! ball, 0, 50
        wait(1); print(round(ball.x), round(ball.y))
        q0physics.velocity! "ball", 0, -20
        q0physics.teleport! "ball", 20, 80
        print(ball.x)
        wait(1); print(round(ball.x), round(ball.y))"#;
    let game = Game::new(&(WEIGHTLESS.to_owned() + &ball("")), script);
    game.play(9).shows(&[(68, 65, RED)]);
    game.play(20).printed(&["70 70", "20", "20 60"]).shows(&[(20, 60, RED), (70, 70, BLACK)]);
}

#[test]
fn spin_is_clockwise_and_gravity_can_point_anywhere() {
    let scene = format!(
        "{WEIGHTLESS}[[object]]\nname = 'hand'\nshape = 'rect'\nwidth = 60\nheight = 4\nx = 50\ny = 50\nbody = {{ gravity_scale = 0 }}\n"
    );
    let script = "q0physics.spin! \"hand\", 45\nq0physics.gravity! 40, 0\nwait(1)\nprint(round(hand.rotation), round(ball.velocity_x))";
    let played = Game::new(&(scene + &square("ball", 70, 10, "#f00", "body = {}")), script).play(10);
    played.printed(&["45 40"]).shows(&[(68, 68, WHITE), (68, 32, BLACK), (90, 10, RED)]);
}

#[test]
fn collisions_reach_both_scripts_and_the_scene() {
    let scene = [
        FALLING,
        FLOOR,
        &ball(""),
        "script = 'ball.cog'\n",
        &square("gate", 50, 50, "#00f", "body = { kind = 'fixed', sensor = true }"),
    ];
    let own =
        "fn on_collide(other) { print(\"met\", other.name) }\nfn on_separate(other) { print(\"left\", other.name) }";
    let script = "fn on_collide(a, b) { print(a.name, b.name) }\nprint(ball.grounded)\nwait(2.5)\nprint(round(ball.bottom), ball.grounded, ground.grounded)";
    let played = Game::new(&scene.concat(), script).with("ball.cog", own).play(25);
    played
        .printed(&["false", "met gate", "ball gate", "left gate", "met ground", "ground ball", "90 true false"])
        .shows(&[(50, 85, RED)]);
}

#[test]
fn a_rope_holds_until_it_is_cut_and_then_hangs_in_halves() {
    let scene = [
        FALLING,
        FLOOR,
        &square("ball", 50, 40, "#f00", "body = {}"),
        "[[link]]\nname = 'rope'\nfrom = 'ball'\nto = [50, 0]\ncolor = '#0f0'\nwidth = 4",
    ];
    let game = Game::new(
        &scene.concat(),
        "wait(1)\nprint(round(ball.y))\nq0physics.cut! \"rope\"\nwait(3)\nprint(round(ball.y))",
    );
    game.play(9).shows(&[(50, 10, GREEN), (50, 30, GREEN), (50, 40, RED)]);
    game.play(40).printed(&["40", "85"]).shows(&[(50, 10, GREEN), (50, 30, BLACK), (50, 85, RED)]);
}

#[test]
fn every_kind_of_link_holds_and_can_be_undone() {
    for (link, held_at) in [
        ("kind = 'chain'\nto = [50, 0]", 20),
        ("kind = 'spring'\nto = [50, 0]\nstiffness = 20\ndamping = 6", 25),
        ("kind = 'hinge'", 20),
        ("kind = 'weld'\nto = 'ground'", 20),
    ] {
        let scene = [FALLING, FLOOR, &ball(""), "[[link]]\nname = 'tie'\nfrom = 'ball'\n", link];
        let script = "wait(3)\nprint(round(ball.y))\nq0physics.cut! \"tie\"\nwait(3)\nprint(round(ball.y))";
        Game::new(&scene.concat(), script).play(60).printed(&[&held_at.to_string(), "85"]);
    }
}

#[test]
fn a_hinge_turns_and_a_weld_does_not() {
    let swing = |kind: &str| {
        let scene = format!(
            "{FALLING}{}[[link]]\nname = 'tie'\nkind = '{kind}'\nfrom = 'ball'\nfrom_point = [-20, 0]",
            ball("damping = 3")
        );
        Game::new(&scene, "").play(80)
    };
    swing("hinge").shows(&[(30, 40, RED), (50, 20, BLACK)]);
    swing("weld").shows(&[(30, 40, BLACK), (50, 20, RED)]);
}

#[test]
fn a_kinematic_body_pushes_and_a_destroyed_one_lets_go() {
    let scene = [
        FALLING,
        FLOOR,
        &square("lift", 50, 60, "#00f", "body = { kind = 'kinematic' }"),
        &square("ball", 50, 50, "#f00", "body = {}"),
    ];
    let script = "for step in range(10) { lift.y -= 2; wait(0) }\nwait(1)\nprint(round(ball.y))\nlift.destroy()\nwait(3)\nprint(round(ball.y))";
    Game::new(&scene.concat(), script).play(50).printed(&["30", "85"]);
}
