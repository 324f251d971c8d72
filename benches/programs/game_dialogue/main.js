"use strict";

let seed = 1;

function rand(n) {
    seed = (Math.imul(seed, 1664525) + 1013904223) & 0x3fffffff;
    return Math.floor(seed * n / 1073741824);
}

const NAMES = ["gold", "trust", "fear", "day", "keys", "rumours"];
const SPEAKERS = ["Mara", "Old_Tom", "Guard", "Innkeeper"];
const LINES = [
    "You have $gold coins, and I trust you about $trust.",
    "Day $day already? The gate needs $keys keys.",
    "Nothing to see here. Move along.",
    "I heard $rumours rumours, and not one was kind.",
];
const OPERATORS = ["+", "-", "*", "+", "<", ">", "=="];
const PRECEDENCE = { "==": 1, "<": 1, ">": 1, "+": 2, "-": 2, "*": 3 };

let tokens = [];
let cursor = 0;
const facts = { gold: 10, trust: 0, day: 1 };
const spoken = new Map();
let token_count = 0;
let digest = 0;

function write_expression(depth) {
    if (depth === 0 || rand(4) === 0) {
        if (rand(2) === 0) { return NAMES[rand(6)]; }
        return String(rand(120));
    }
    let left = write_expression(depth - 1);
    const operator = OPERATORS[rand(7)];
    const right = write_expression(depth - 1);
    return rand(2) === 0 ? `(${left} ${operator} ${right})` : `${left} ${operator} ${right}`;
}

function write_block(depth, count) {
    let text = "";
    for (let i = 0; i < count; i++) {
        const roll = rand(depth > 0 ? 9 : 6);
        if (roll < 3) {
            text += `set ${NAMES[rand(6)]} = ${write_expression(2)};\n`;
        } else if (roll < 5) {
            text += `say ${SPEAKERS[rand(4)]} '${LINES[rand(4)]}';\n`;
        } else if (roll === 5) {
            text += `# a note from the writer, number ${rand(1000)}\n`;
        } else if (roll < 8) {
            text += `if ${write_expression(2)} [\n${write_block(depth - 1, 3)}] else [\n${write_block(depth - 1, 2)}]\n`;
        } else {
            text += `repeat ${1 + rand(4)} [\n${write_block(depth - 1, 2)}]\n`;
        }
    }
    return text;
}

function is_digit(c) {
    return c >= "0" && c <= "9";
}

function is_letter(c) {
    return (c >= "a" && c <= "z") || (c >= "A" && c <= "Z") || c === "_";
}

function scan(source) {
    const found = [];
    let i = 0;
    let line = 1;
    while (i < source.length) {
        const c = source[i];
        const start = i;
        i += 1;
        switch (c) {
            case " ": {
                break;
            }
            case "\n": {
                line += 1;
                break;
            }
            case "#": {
                while (source[i] !== "\n") { i += 1; }
                break;
            }
            case "'": {
                while (source[i] !== "'") { i += 1; }
                found.push({ kind: "text", value: source.slice(start + 1, i), line: line });
                i += 1;
                break;
            }
            case "=": {
                if (source[i] === "=") { i += 1; }
                found.push({ kind: source.slice(start, i), line: line });
                break;
            }
            default: {
                if (is_digit(c)) {
                    while (is_digit(source[i])) { i += 1; }
                    found.push({ kind: "number", value: Number(source.slice(start, i)), line: line });
                } else if (is_letter(c)) {
                    let word = c;
                    while (is_letter(source[i])) {
                        word += source[i];
                        i += 1;
                    }
                    found.push({ kind: "name", value: word, line: line });
                } else {
                    found.push({ kind: c, line: line });
                }
            }
        }
    }
    found.push({ kind: "]", line: line });
    return found;
}

function take() {
    cursor += 1;
    return tokens[cursor - 1];
}

function parse_expression(floor_level) {
    const token = take();
    let left = token.value;
    if (token.kind === "(") {
        left = parse_expression(0);
        take();
    }
    while ((PRECEDENCE[tokens[cursor].kind] ?? 0) > floor_level) {
        const operator = take().kind;
        left = [operator, left, parse_expression(PRECEDENCE[operator])];
    }
    return left;
}

function parse_block() {
    const steps = [];
    while (tokens[cursor].kind !== "]") {
        const command = take().value;
        switch (command) {
            case "set": {
                const name = take().value;
                take();
                steps.push([command, name, parse_expression(0)]);
                take();
                break;
            }
            case "say": {
                steps.push([command, take().value, take().value]);
                take();
                break;
            }
            case "if": case "repeat": {
                const step = [command, parse_expression(0)];
                take();
                step.push(parse_block());
                if (tokens[cursor].value === "else") {
                    cursor += 2;
                    step.push(parse_block());
                }
                steps.push(step);
                break;
            }
        }
    }
    take();
    return steps;
}

function evaluate(node) {
    if (typeof node === "string") { return (facts[node] ?? 0); }
    if (!(Array.isArray(node))) { return node; }
    const a = evaluate(node[1]);
    const b = evaluate(node[2]);
    switch (node[0]) {
        case "+": {
            return a + b;
        }
        case "-": {
            return Math.abs(a - b);
        }
        case "*": {
            return a * b % 1009;
        }
        case "<": {
            return a < b ? 1 : 0;
        }
        case ">": {
            return a > b ? 1 : 0;
        }
        default: {
            return a === b ? 1 : 0;
        }
    }
}

function fill_in(template) {
    let text = "";
    let word = null;
    for (const c of template) {
        if (word != null && !is_letter(c)) {
            text += String((facts[word] ?? 0));
            word = null;
        }
        if (word != null) {
            word += c;
        } else if (c === "$") {
            word = "";
        } else {
            text += c;
        }
    }
    return text;
}

function perform(steps) {
    for (const step of steps) {
        switch (step[0]) {
            case "set": {
                facts[step[1]] = evaluate(step[2]) % 1000;
                break;
            }
            case "say": {
                let text = fill_in(step[2]);
                spoken.set(step[1], (spoken.get(step[1]) ?? 0) + 1);
                digest = (digest * 31 + text.length + text.charCodeAt(9)) % 1000003;
                break;
            }
            case "if": {
                perform(evaluate(step[1]) !== 0 ? step[2] : step[3]);
                break;
            }
            case "repeat": {
                for (let i = 0, end = step[1]; i < end; i++) { perform(step[2]); }
                break;
            }
        }
    }
}

for (let scene = 0, end = Number(process.argv[2]); scene < end; scene++) {
    tokens = scan(write_block(2, 12));
    cursor = 0;
    token_count += tokens.length;
    const steps = parse_block();
    for (let visit = 0; visit < 3; visit++) { perform(steps); }
}

console.log([token_count, digest].join(" "));
console.log([NAMES.map((name) => (facts[name] ?? 0)).join(" ")].join(" "));
console.log([SPEAKERS.map((name) => (spoken.get(name) ?? 0)).join(" ")].join(" "));
