//! Scripts of a size that only a generator would write. `args.length` is a zero that the compiler cannot fold.

use super::project::Project;

const MODULUS: u64 = 1_000_003;

#[track_caller]
fn check(source: &str, output: &str) {
    for outcome in Project::new(source).run_both_ways(&[]) {
        outcome.has_status(0).prints(output);
    }
}

#[test]
fn five_hundred_functions() {
    let (mut source, mut total) = ("var total = args.length\n".to_owned(), 0);
    for i in 0..500 {
        source += &format!("fn step_{i}(x) {{ return (x * 3 + {i}) % {MODULUS} }}\ntotal = step_{i}(total)\n");
        total = (total * 3 + i) % MODULUS;
    }
    check(&(source + "print(total)"), &format!("{total}\n"));
}

#[test]
fn a_function_with_five_hundred_variables() {
    let (mut body, mut value, mut evens) = (String::new(), 0, 0);
    for i in 1..=500 {
        body += &format!("var v{i} = (v{} * 3 + {i}) % {MODULUS}\nif v{i} % 2 == 0 {{ evens.push(v{i}) }}\n", i - 1);
        value = (value * 3 + i) % MODULUS;
        evens += u64::from(value % 2 == 0);
    }
    let source = format!("fn work(v0) {{\nvar evens = []\n{body}print(v500, evens.length)\n}}\nwork(args.length)");
    check(&source, &format!("{value} {evens}\n"));
}

#[test]
fn a_long_else_if_chain() {
    let branches: Vec<String> = (0..1000).map(|i| format!("if n == {i} {{ return {} }}", i * 7)).collect();
    let calls = "print([0, 500, 999, 1000].map(n => pick(n + args.length)))";
    check(&format!("fn pick(n) {{\n{}\n}}\n{calls}", branches.join(" else ")), "[0, 3500, 6993, null]\n");
}

#[test]
fn a_long_sum() {
    check(&format!("var two = args.length + 2\nprint(0{})", " + two + 1".repeat(5000)), "15000\n");
}

#[test]
fn a_long_array_literal() {
    let tiles: Vec<u64> = (0..50_000).map(|i| i * 7919 % 10_007).collect();
    let source = format!("var tiles = {tiles:?}\nprint(tiles.length, tiles.reduce((sum, n) => sum + n, 0))");
    check(&source, &format!("50000 {}\n", tiles.iter().sum::<u64>()));
}

#[test]
fn a_chain_too_long_to_mark_by_recursion() {
    let source = "var head = null
        for i in range(500_000) { head = { value: i, next: head } }
        var total = 0
        while head != null { total += head.value; head = head.next }
        print(total)";
    check(source, "124999750000\n");
}

#[test]
fn a_million_appends_to_a_string() {
    let source = "var pieces = [\"a\", \"bc\", \"d\", \"efg\"]
        var text = \"\"
        for i in range(1_000_000) { text += pieces[i % 4] }
        print(text.length, text.slice(-7))";
    check(source, "1750000 abcdefg\n");
}

#[test]
fn a_small_map_whose_keys_keep_changing() {
    let source = "var recent = {}
        for i in range(200_000) { recent[\"key{i}\"] = i; recent.remove(\"key{i - 2}\") }
        print(recent.values())";
    check(source, "[199998, 199999]\n");
}

#[test]
fn a_hundred_thousand_waiting_threads() {
    let source = "var woken = 0
        fn sleeper(i) { wait(i % 10); woken += 1 }
        for i in range(100_000) { thread sleeper(i) }
        wait(10)
        print(woken)";
    check(source, "100000\n");
}
