//! Writes a random program that loads, ends, and gives an optimiser chances to be wrong.
//!
//! Most values are numbers, so that loops are worth specialising. Other types live in their own places (`odd`,
//! `mixed`, `surprise`), and a null or a vector now and then reaches the arithmetic; the errors that follow are caught
//! and digested, so they must agree too. Nothing grows without bound: functions call only earlier ones, and strings
//! and arrays never meet `+`.

pub const LAST_LINE: &str = "finished";

const FUNCTIONS: usize = 4;
const NUMBER_PLACES: &[&str] =
    &["x", "x", "y", "y", "n", "score", "p.a", "p.b", "q.a", "q.b", "record.a", "list[#]", "floats[#]", "units[1].b"];
const ODD_PLACES: &[&str] = &["odd", "odd", "p.odd", "q.odd", "mixed[#]", "table[#]", "table[\"k{#}\"]", "surprise"];
const NUMBERS: &[&str] = &["0", "1", "2", "3", "7", "-1", "-5", "100", "0.5", "-0.25", "2.0"];
const EDGE_NUMBERS: &[&str] =
    &["9223372036854775807", "(1 << 63)", "9007199254740993", "4294967296", "-0.0", "1e300", "math.nan", "math.inf"];
const ODD_VALUES: &[&str] = &["null", "true", "\"s\"", "Vec3(1, 2, 3)", "Vec2(0.5, 4)", "[1]", "abs", "1.5", "4"];

pub fn generate(seed: u64) -> String {
    let mut generator = Generator { state: seed, callable: 0, counters: Vec::new(), can_jump: false, is_sealed: false };
    let mut source = include_str!("preamble.cog").to_owned();
    for index in 0..FUNCTIONS {
        source += &generator.function(index);
        generator.callable += 1;
    }
    for index in 0..3 {
        source += &generator.driver(index);
    }
    source
        + &format!(
            "\nreport(drive0())\nvar other = thread drive1()\nreport(drive2())\nreport(await other)\nprint(\"{LAST_LINE}\")\n"
        )
}

struct Generator {
    state: u64,
    /// How many functions have been written, and so may be called.
    callable: usize,
    /// The int variables in scope that nothing assigns.
    counters: Vec<String>,
    /// Whether `break` and `continue` have a loop to go to.
    can_jump: bool,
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

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn counter(&mut self) -> String {
        let index = self.below(self.counters.len());
        self.counters[index].clone()
    }

    /// One of `choices`, with an index in place of its `#`.
    fn place(&mut self, choices: &[&'static str]) -> String {
        let index = if self.below(2) == 0 { self.below(4).to_string() } else { format!("{} % 4", self.counter()) };
        self.pick(choices).replace('#', &index)
    }

    fn function(&mut self, index: usize) -> String {
        self.counters = vec!["turn".to_owned()];
        // The first is small enough to inline anywhere.
        let body = self.block(index.min(2), 1 + index);
        let (first, result) = (self.pick(NUMBERS), self.number(2));
        format!(
            "\nfn f{index}(turn, n, p, q, list) {{\nvar x = {first}\nvar y = n\nvar odd = 0\n{body}return {result}\n}}\n"
        )
    }

    /// A loop long enough for the plain JIT to specialise, which survives the errors of its turns.
    fn driver(&mut self, index: usize) -> String {
        self.counters = vec!["turn".to_owned()];
        let objects = ["units[0]", "units[0]", "units[1]", "units[2]", "record"];
        let (p, q, list) = (self.pick(&objects), self.pick(&objects), self.pick(&["ints", "floats", "[1, 2, 3, 4]"]));
        let (turns, body) = (60 + self.below(200), self.block(2, 5));
        // Starting afresh now and then keeps one nan or null from spoiling all the turns after it.
        format!(
            "\nfn drive{index}() {{\nvar p = {p}\nvar q = {q}\nvar list = {list}\n\
             var x = 0\nvar y = 0.5\nvar n = 1\nvar odd = 0\n\
             for turn in range({turns}) {{\ntry {{\n{body}}} catch (e) {{ see(e) }}\n\
             if turn % 16 == 15 {{\nsee([x, y, n, odd, score, p, q, list])\n\
             x = turn; y = 0.5; n = 2; score = 0; p.a = 1; p.b = 2; q.a = 3; q.b = 0.25; record.a = 5\n\
             list[turn >> 4 & 3] = turn\n}}\n}}\nreturn [x, y, n, odd]\n}}\n"
        )
    }

    fn block(&mut self, depth: usize, statements: usize) -> String {
        (0..statements).map(|_| self.statement(depth) + "\n").collect()
    }

    fn inner_block(&mut self, depth: usize) -> String {
        let statements = 1 + self.below(2);
        format!("{{\n{}}}", self.block(depth - 1, statements))
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 11 } else { 19 }) {
            0..=4 => {
                format!("{} {} {}", self.place(NUMBER_PLACES), self.pick(&["=", "=", "+=", "-=", "*="]), self.number(2))
            }
            5 => format!("{} = {}", self.place(ODD_PLACES), self.any_value()),
            6 => format!("see({})", self.any_value()),
            7 | 8 => format!("if {} {{ {} }}", self.rarely(), self.upset()),
            9 => format!("if {} {{ {} }}", self.rarely(), self.interruption()),
            10 => self.closure(),
            11 | 12 => format!("if {} {} else {}", self.condition(), self.inner_block(depth), self.inner_block(depth)),
            13 | 14 => self.inner_loop(depth),
            15 => format!("try {} catch (e) {{ see(e) }}", self.inner_block(depth)),
            16 => {
                let body = self.inner_block(depth);
                format!("try {body} finally {}", self.sealed(|generator| generator.inner_block(1)))
            }
            17 => {
                let (subject, first, rest) = (self.any_value(), self.inner_block(depth), self.inner_block(depth));
                format!("switch ({subject}) {{\ncase 0, 2, \"s\" {first}\ndefault {rest}\n}}")
            }
            _ => format!("{{\nvar v = Vec3({}, 1, 2) * 0.5\nv.y += {}\nodd = v\n}}", self.number(1), self.number(1)),
        }
    }

    fn inner_loop(&mut self, depth: usize) -> String {
        let counter = format!("i{}", self.counters.len());
        let header = match self.below(3) {
            0 => format!("for {counter} in range({} % 4) {{", self.counter()),
            1 => format!("for {counter}, item in list {{\nif {counter} > 3 {{ break }}\ny = item"),
            _ => format!("for {counter} in range(5, 0, -2) {{"),
        };
        self.counters.push(counter);
        let could_jump = std::mem::replace(&mut self.can_jump, true);
        let body = self.block(depth - 1, 2);
        self.can_jump = could_jump;
        self.counters.pop();
        format!("{header}\n{body}}}")
    }

    fn sealed(&mut self, write: impl FnOnce(&mut Generator) -> String) -> String {
        let before = (self.can_jump, self.is_sealed);
        (self.can_jump, self.is_sealed) = (false, true);
        let text = write(self);
        (self.can_jump, self.is_sealed) = before;
        text
    }

    fn closure(&mut self) -> String {
        let (target, value) = (self.place(NUMBER_PLACES), self.sealed(|generator| generator.number(1)));
        match self.below(3) {
            0 => format!("kept[{}] = k => {{ {target} += k; return {value} }}", self.below(2)),
            1 => format!("kept[{}] = k => k - {value}", self.below(2)),
            _ => format!("{target} = list.map(k => k - {value})[1]"),
        }
    }

    /// Breaks something that the code around it may have come to rely on.
    fn upset(&mut self) -> String {
        match self.below(10) {
            0 => format!("{} = {}", self.place(NUMBER_PLACES), self.pick(EDGE_NUMBERS)),
            1 => format!("{} = json.decode(\"{}\")", self.place(NUMBER_PLACES), self.pick(&["0.75", "6"])),
            2 => format!("{} = {}", self.pick(&["x", "y", "n"]), self.pick(&["null", "Vec2(1, 2)", "true"])),
            3 => format!("if list.length < 40 {{ list.push({}) }}", self.number(1)),
            4 => "if list.length > 4 { list.pop() }".to_owned(),
            5 => format!("record.remove(\"{0}\"); record.{0} = {1}", self.pick(&["a", "b", "odd"]), self.pick(NUMBERS)),
            6 => format!("record[{} % 3] = 1", self.counter()),
            7 => format!("table.remove({} % 4)", self.counter()),
            8 => format!("{} = {}", self.pick(&["p", "q"]), self.pick(&["p", "q", "record", "units[1]", "Unit()"])),
            _ => format!("list = {}", self.pick(&["ints", "floats", "list.copy()"])),
        }
    }

    /// Leaves the straight path: by a jump, an error, a wait or another thread.
    fn interruption(&mut self) -> String {
        match self.below(7) {
            0 | 1 if self.can_jump => self.pick(&["break", "continue"]).to_owned(),
            2 | 3 if !self.is_sealed => self.pick(&["wait(0)", "waittillframeend()"]).to_owned(),
            4 if !self.is_sealed && self.callable > 0 => format!("x = await async {}", self.call()),
            5 if !self.is_sealed && self.callable < FUNCTIONS => format!("return {}", self.number(1)),
            _ => format!("throw {}", self.any_value()),
        }
    }

    fn rarely(&mut self) -> String {
        let period = 5 + self.below(60);
        format!("turn % {period} == {}", period - 1)
    }

    fn condition(&mut self) -> String {
        match self.below(6) {
            0 => format!("{} is {}", self.place(NUMBER_PLACES), self.pick(&["int", "float"])),
            1 => format!("{} == {}", self.place(ODD_PLACES), self.pick(ODD_VALUES)),
            2 => format!("{} % 3 == 0 {} not ({})", self.counter(), self.pick(&["and", "or"]), self.comparison()),
            _ => self.comparison(),
        }
    }

    fn comparison(&mut self) -> String {
        format!("{} {} {}", self.number(1), self.pick(&["<", "<=", ">", ">=", "==", "!="]), self.number(1))
    }

    fn any_value(&mut self) -> String {
        match self.below(3) {
            0 => self.pick(ODD_VALUES).to_owned(),
            1 => self.place(ODD_PLACES),
            _ => self.number(2),
        }
    }

    fn call(&mut self) -> String {
        let (callee, objects) = (self.below(self.callable), self.pick(&["p, q", "q, p", "p, p"]));
        format!("f{callee}(turn, {}, {objects}, list)", self.number(0))
    }

    fn number(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.below(6) {
                0 => self.pick(NUMBERS).to_owned(),
                1 => self.counter(),
                _ => self.place(NUMBER_PLACES),
            };
        }
        let (a, b) = (self.number(depth - 1), self.number(depth - 1));
        match self.below(18) {
            0..=5 => format!("({a} {} {b})", self.pick(&["+", "+", "-", "-", "*"])),
            6 => format!("({a} {} {})", self.pick(&["/", "%"]), self.pick(&["2", "7", "-3", "0.5"])),
            7 => format!("{}({a}, {b})", self.pick(&["min", "max", "min", "max", "math.mod"])),
            8 => format!("{}({a})", self.pick(&["abs", "floor", "round", "ceil", "float", "int", "-"])),
            9 => format!("({} {} {})", self.counter(), self.pick(&["&", "^", "<<", ">>", "|"]), self.counter()),
            10 => format!("(if {a} < {b} {{ {} }} else {{ {} }})", self.number(0), self.number(0)),
            11 => format!("units[{} % 3].bump({a})", self.counter()),
            12 if !self.is_sealed => format!("kept[{}]({a})", self.below(2)),
            13..=15 if !self.is_sealed && self.callable > 0 => self.call(),
            _ => a,
        }
    }
}
