//! Writes a random program that loads, ends, and gives an optimiser chances to be wrong.

use super::templates::{self, Choices};

pub const LAST_LINE: &str = "finished";

const PREAMBLE: &str = include_str!("preamble.cog");

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// About half the cost, for a long search.
    Small,
    Large,
}

pub fn generate(seed: u64, size: Size) -> String {
    let mut generator = Generator { state: seed, size, functions: 0, names: 0 };
    let mut source = String::new();
    let scope = Scope { depth: 0, size: 2, counters: 0, can_jump: false, can_return: true, is_sealed: false };
    let (functions, driver, depth) = match size {
        Size::Small => (generator.below(4) / 3, templates::SMALL_DRIVER, 1),
        Size::Large => (1 + generator.below(2), templates::LARGE_DRIVER, 2),
    };
    for index in 0..functions {
        // The first is small enough to inline anywhere.
        let body = [templates::LOCALS, &"$s".repeat(1 + index), "return $n\n"].concat();
        let body = generator.expand(&body, Scope { depth: index, ..scope });
        source += &format!("\nfn f{index}(turn, n, p, q, list) {{\n{body}}}\n");
        generator.functions += 1;
    }
    let body = ["var n = 1\n", templates::LOCALS, driver].concat();
    let body = generator.expand(&body, Scope { depth, can_return: false, ..scope });
    // Two threads in one loop change each other's values at every wait.
    let start = generator.expand("«drive()¦drive()¦var other = thread drive()\ndrive()\nawait other»", scope);
    with_preamble(source + &format!("\nfn drive() {{\n{body}}}\n{start}\nwait(0)\n"))
}

/// Puts first what the code uses of the preamble, and prints those variables last. The rest would only cost time.
fn with_preamble(mut source: String) -> String {
    let mut variables = Vec::new();
    for line in PREAMBLE.lines().rev().filter(|line| !line.starts_with("//")) {
        let mut declared = words(line);
        let (keyword, name) = (declared.next(), declared.next());
        if words(&source).any(|word| Some(word) == name) {
            source = format!("{line}\n{source}");
            variables.extend(name.filter(|_| keyword == Some("var")));
        }
    }
    source + &format!("print({})\nprint(\"{LAST_LINE}\")\n", variables.join(", "))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
}

struct Generator {
    state: u64,
    size: Size,
    /// How many have been written, and so may be called.
    functions: usize,
    names: usize,
}

#[derive(Clone, Copy)]
struct Scope {
    /// How much deeper statements may nest.
    depth: usize,
    /// The same for expressions.
    size: usize,
    /// The int variables that nothing assigns are `turn`, and `i1` up to this.
    counters: usize,
    can_jump: bool,
    can_return: bool,
    /// Inside `finally` or a stored closure, where nothing may wait, call or return.
    is_sealed: bool,
}

impl Generator {
    /// SplitMix64, which gives good numbers even from seeds that are neighbours.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    /// Leaves one alternative of each `«»`, innermost first.
    fn choose(&mut self, template: &str) -> String {
        let mut text = template.to_owned();
        while let Some(open) = text.rfind('«') {
            let (inside, rest) = text[open + '«'.len_utf8()..].split_once('»').unwrap();
            let alternatives: Vec<&str> = inside.split('¦').collect();
            text = [&text[..open], alternatives[self.below(alternatives.len())], rest].concat();
        }
        text
    }

    fn expand(&mut self, template: &str, mut scope: Scope) -> String {
        self.names += 1;
        let (template, name) = (self.choose(template), self.names);
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        let mut counter = None;
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            // A loop's counter is not in scope in its header.
            if text.ends_with('\n') || text.ends_with("if ") {
                scope.counters = counter.take().unwrap_or(scope.counters);
            }
            text += &match hole {
                "u" => name.to_string(),
                "I" => format!("i{}", counter.insert(scope.counters + 1)),
                _ => self.fill(hole, scope),
            };
            text += rest;
        }
        text
    }

    fn one_of(&mut self, tables: &[(bool, Choices)], scope: Scope) -> String {
        let choices: Vec<&str> = tables.iter().filter(|table| table.0).flat_map(|table| table.1).copied().collect();
        let choice = choices[self.below(choices.len())];
        self.expand(choice, scope)
    }

    fn fill(&mut self, hole: &str, scope: Scope) -> String {
        use templates::*;
        let (is_open, is_simple) = (!scope.is_sealed, scope.size == 0);
        let smaller = Scope { size: scope.size.saturating_sub(1), ..scope };
        let sealed = Scope { is_sealed: true, can_jump: false, ..scope };
        match hole {
            "p" => self.one_of(&[(true, NUMBER_PLACES)], scope),
            "o" => self.one_of(&[(true, ODD_PLACES)], scope),
            "#" => self.one_of(&[(true, INDEXES)], scope),
            "e" => self.one_of(&[(true, EDGE_NUMBERS)], scope),
            "a" => self.one_of(&[(true, VALUES)], smaller),
            "c" => self.one_of(&[(true, CONDITIONS)], smaller),
            "!" => self.one_of(&[(true, UPSETS)], smaller),
            "?" => self.one_of(&[(true, MISUSES)], smaller),
            "x" => self.expand("«$a¦$a¦$e¦$i»", scope),
            "n" if is_simple => self.one_of(&[(true, SIMPLE_NUMBERS)], scope),
            "n" => self.one_of(&[(true, NUMBERS), (true, SIMPLE_NUMBERS), (is_open, OPEN_NUMBERS)], smaller),
            "N" => self.fill("n", Scope { size: smaller.size, ..sealed }),
            "t" => self.one_of(&[(true, SIMPLE_TEXTS), (!is_simple, TEXTS)], smaller),
            "v" => self.one_of(&[(true, SIMPLE_VECTORS), (!is_simple, VECTORS)], smaller),
            "i" => match self.below(scope.counters + 1) {
                0 => "turn".to_owned(),
                index => format!("i{index}"),
            },
            "r" => {
                let period = if self.size == Size::Small { 3 + self.below(12) } else { 5 + self.below(35) };
                format!("turn % {period} == {}", period - 1)
            }
            "k" if self.functions == 0 => self.expand("p.bump($n)", smaller),
            "k" => {
                let call = format!("f{}(turn, $n, «p, q¦q, p¦p, p», list)", self.below(self.functions));
                self.expand(&call, Scope { size: 0, ..scope })
            }
            "s" => {
                let tables = [
                    (true, STATEMENTS),
                    (scope.depth > 0, COMPOUND_STATEMENTS),
                    (is_open, OPEN_STATEMENTS),
                    (is_open && scope.can_return, RETURNS),
                    (scope.can_jump, JUMPS),
                ];
                self.one_of(&tables, Scope { depth: scope.depth.saturating_sub(1), ..scope }) + "\n"
            }
            "b" => self.expand("{\n$s«¦$s»}", scope),
            "f" => self.fill("b", Scope { depth: 0, ..sealed }),
            "l" => self.expand("$s$s", Scope { can_jump: true, ..scope }),
            _ => panic!("no template has the hole ${hole}"),
        }
    }
}
