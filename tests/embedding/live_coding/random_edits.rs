//! An edit that changes nothing a script prints must not change it, whenever it comes.

use super::{Live, every_jit_way};

/// `@top`, `@field` and `@line` are where a declaration, a field or a statement may be added.
const SCRIPT: &str = "
    @top
    behavior Counts { @field var count = 0; @field fn bump() { @line self.count += 1; return self.count } }
    class Unit with Counts { @field var name; @field var at = Vec3.zero; fn init(name) { @line self.name = name } }
    @top
    var units = [Unit(\"a\"), Unit(\"b\")]
    var score = 0
    @top
    fn slowly(value) { @line wait(0); @line return value }
    fn counter(step) { @line var n = 0; @line return () => { @line n += slowly(step); @line return n } }
    fn walk(unit) {
        @line unit.endon(\"stop\")
        @line var next = counter(2)
        @line for i, letter in \"xyz\" {
            @line try {
                @line for k in range(0, 4, 2) { @line print(unit.name, i, letter, k + next(), unit.bump()); @line }
                @line if i == 1 { throw slowly(letter) }
            } catch e { @line print(\"caught\", slowly(e)) } finally { @line score += 1 }
        }
    }
    fn sorted() { @line print([3, 1, 2].sort((a, b) => slowly(a - b)).map(n => slowly(n) * score)) }
    fn start() {
        @line for unit in units { @line thread walk(unit) }
        @line var bump = units[0].bump
        @line every(1, () => { @line print(\"tick\", bump(), score) })
        @line await async sorted()
        @line units[1].notify(\"stop\")
    }
";

fn edited(seed: &mut u64) -> String {
    let mut below = |count: u64| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*seed >> 33) % count
    };
    let mut pieces = SCRIPT.split('@');
    let mut source = pieces.next().unwrap().to_owned() + "fn idle(f = null) { }\nvar spare = 1\n";
    for (n, piece) in pieces.enumerate() {
        let (place, rest) = piece.split_once([' ', '\n']).unwrap();
        source += &match (place, below(8)) {
            ("top", 0 | 1) => format!("var top{n} = Vec3(1, 2, {n});"),
            ("top", 2) => format!("fn top{n}() {{ return {{ key{n}: () => {n} }} }};"),
            ("top", 3) => format!("class Top{n} {{ }};"),
            ("field", 0 | 1) => format!("var field{n} = [{n}];"),
            ("field", 2) => format!("var field{n} = Vec3.up * spare;"),
            ("line", 0) => format!("var local{n} = {n};"),
            ("line", 1) => format!("var shared{n} = 0; var set{n} = () => shared{n} += spare;"),
            ("line", 2) => format!("for turn{n} in [{n}] {{ spare += 1 }};"),
            _ => String::new(),
        };
        source += rest;
    }
    source
}

#[test]
fn edits_that_change_nothing_change_nothing() {
    every_jit_way(|way| {
        const FRAMES: usize = 10;
        let mut seed = 1;
        let plain = Live::load(way, &edited(&mut seed))?.frames(FRAMES);
        assert!(plain.contains("caught y") && plain.contains("tick") && plain.contains("b 1 y"), "{plain}");
        let live = Live::load(way, &edited(&mut seed))?;
        for _ in 0..FRAMES {
            let source = edited(&mut seed);
            let report = live.game.script.reload(&source)?;
            assert!(report.threads().is_empty() && report.values().is_empty(), "{report}\n{source}");
            live.game.step()?;
        }
        assert_eq!(live.frames(0), plain);
        Ok(())
    });
}
