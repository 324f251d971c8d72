"use strict";

let seed = 1;

function rand(n) {
    seed = (Math.imul(seed, 1664525) + 1013904223) & 0x3fffffff;
    return Math.floor(seed * n / 1073741824);
}

const FLOOR = 0;
const WALL = 1;
const WATER = 2;
const LAVA = 3;
const GRASS = 4;

const ASLEEP = 0;
const WANDERING = 1;
const HUNTING = 2;
const FLEEING = 3;
const STUNNED = 4;

const PLAN = [
    "################################",
    "#@...,,,,#....g....#...$...o...#",
    "#....,,,,+.........+.....~~~...#",
    "#..!.,,r,#...^^....#..r..~~~.!.#",
    "####+#####...^^..$.#.....~~~...#",
    "#........#.........######+######",
    "#..g..~~.#####+#####,,,,,,,,,,,#",
    "#.....~~.....,,,,..+,,,g,,,$,,,#",
    "#.$...~~..r..,,,,..#,,,,,,,,o,,#",
    "######+#######..########+#######",
    "#.......o...#....r...#.....^^..#",
    "#..!..,,,...+..$.....+..g..^^.$#",
    "#.....,,,...#....!...#.........#",
    "################################",
];
const WIDTH = 32;
const STEPS = [1, -1, 32, -32];

let cells = [];
let monsters = [];
let occupants = new Map();
let scent = [];
let hero_at = 0;
let hero_hp = 0;
let treasure_left = 0;
let gold = 0;
let slain = 0;
let depth = 0;
let deaths = 0;
let digest = 0;

function add_monster(at, glyph) {
    const monster = { at: at, glyph: glyph, hp: 6, state: ASLEEP, energy: 0, pace: 1 };
    switch (glyph) {
        case "r": {
            monster.pace = 1.5;
            break;
        }
        case "g": {
            monster.hp = 12;
            monster.loot = 5;
            break;
        }
        case "o": {
            monster.hp = 25;
            monster.pace = 0.75;
            monster.weapon = { damage: 2.5 };
            break;
        }
    }
    monsters.push(monster);
    occupants.set(at, monster);
}

function read_cell(c, at) {
    switch (c) {
        case "#": {
            return WALL;
        }
        case "~": {
            return WATER;
        }
        case "^": {
            return LAVA;
        }
        case ",": {
            return GRASS;
        }
        case "+": {
            return { open: false, stuck: rand(3) };
        }
        case "!": {
            return "potion";
        }
        case "$": {
            treasure_left += 1;
            return "treasure";
        }
        case "@": {
            hero_at = at;
            break;
        }
        case "r": case "g": case "o": {
            add_monster(at, c);
            break;
        }
    }
    return FLOOR;
}

function descend() {
    cells = [];
    monsters = [];
    occupants = new Map();
    treasure_left = 0;
    hero_hp = 60;
    depth += 1;
    for (const row of PLAN) {
        for (const c of row) { cells.push(read_cell(c, cells.length)); }
    }
}

function cost_of(cell) {
    if (typeof cell === "object") { return cell.open ? 1 : 3; }
    switch (cell) {
        case WALL: {
            return null;
        }
        case WATER: {
            return 2.5;
        }
        case LAVA: {
            return 12;
        }
        case GRASS: {
            return 1.25;
        }
        default: {
            return 1;
        }
    }
}

function flood(sources, limit) {
    const costs = new Array(cells.length).fill(999);
    const queue = sources;
    for (const at of sources) { costs[at] = 0; }
    let head = 0;
    while (head < queue.length) {
        const at = queue[head];
        head += 1;
        for (const step of STEPS) {
            const cost = cost_of(cells[at + step]);
            if (cost != null && costs[at] + cost < Math.min(costs[at + step], limit)) {
                costs[at + step] = costs[at] + cost;
                queue.push(at + step);
            }
        }
    }
    return costs;
}

function best_step(at, costs, sign) {
    let best = null;
    for (const step of STEPS) {
        const to = at + step;
        if (cells[to] !== WALL && (best == null || costs[to] * sign < costs[best] * sign)) { best = to; }
    }
    return best;
}

function try_enter(at) {
    const cell = cells[at];
    if (typeof cell === "object" && !cell.open) {
        cell.stuck -= 1;
        cell.open = cell.stuck < 0;
        return false;
    }
    return cell !== WALL;
}

function move_monster(monster, to) {
    if (to === hero_at) {
        hero_hp -= monster.weapon !== undefined ? monster.weapon.damage : 1;
    } else if (!occupants.has(to) && try_enter(to)) {
        occupants.delete(monster.at);
        occupants.set(to, monster);
        monster.at = to;
    }
}

function think(monster) {
    const nearness = scent[monster.at];
    switch (monster.state) {
        case ASLEEP: {
            if (nearness < 6 || rand(40) === 0) { monster.state = WANDERING; }
            break;
        }
        case WANDERING: {
            move_monster(monster, monster.at + STEPS[rand(4)]);
            if (nearness < 8) { monster.state = HUNTING; }
            break;
        }
        case HUNTING: {
            move_monster(monster, best_step(monster.at, scent, 1));
            if (monster.hp < 4) {
                monster.state = FLEEING;
            } else if (nearness > 11) {
                monster.state = WANDERING;
            }
            break;
        }
        case FLEEING: {
            move_monster(monster, best_step(monster.at, scent, -1));
            monster.hp += 0.25;
            if (monster.hp >= 6) { monster.state = HUNTING; }
            break;
        }
        case STUNNED: {
            monster.state = HUNTING;
            break;
        }
    }
}

function strike(monster) {
    monster.hp -= 2 + rand(5);
    if (rand(4) === 0) { monster.state = STUNNED; }
    if (monster.hp > 0) { return; }
    slain += 1;
    gold += (monster.loot ?? 0);
    occupants.delete(monster.at);
    monsters = monsters.filter((other) => other !== monster);
}

function hero_turn() {
    const goals = [];
    for (let at = 0; at < cells.length; at++) {
        const cell = cells[at];
        if (cell === "treasure" || (cell === "potion" && hero_hp < 30)) { goals.push(at); }
    }
    const to = best_step(hero_at, flood(goals, 999), 1);
    if (occupants.has(to)) { return strike(occupants.get(to)); }
    if (!try_enter(to)) { return; }
    hero_at = to;
    switch (cells[to]) {
        case "treasure": {
            gold += 10 + rand(20);
            treasure_left -= 1;
            cells[to] = FLOOR;
            break;
        }
        case "potion": {
            hero_hp += 15;
            cells[to] = FLOOR;
            break;
        }
        case LAVA: {
            hero_hp -= 7.5;
            break;
        }
        case GRASS: {
            cells[to] = FLOOR;
            break;
        }
    }
}

function draw_row(y) {
    let text = "";
    for (let at = y * WIDTH, end = (y + 1) * WIDTH; at < end; at++) {
        const cell = cells[at];
        if (occupants.has(at)) {
            text += occupants.get(at).glyph;
        } else if (typeof cell === "string") {
            text += cell.slice(0, 1);
        } else {
            text += typeof cell === "object" ? "+" : String(cell);
        }
    }
    return text;
}

descend();
for (let turn = 0, end = Number(process.argv[2]); turn < end; turn++) {
    hero_turn();
    scent = flood([hero_at], 14);
    for (const monster of monsters) {
        monster.energy += monster.pace;
        while (monster.energy >= 1) {
            monster.energy -= 1;
            think(monster);
        }
    }
    const view = draw_row(Math.floor(hero_at / WIDTH));
    digest = (digest * 31 + view.charCodeAt(turn % WIDTH) + hero_at) % 1000003;
    if (hero_hp <= 0) { deaths += 1; }
    if (hero_hp <= 0 || treasure_left === 0) { descend(); }
}

console.log([depth, deaths, slain, gold, digest].join(" "));
