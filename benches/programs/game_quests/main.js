"use strict";

let seed = 1;

function rand(n) {
    seed = (Math.imul(seed, 1664525) + 1013904223) & 0x3fffffff;
    return Math.floor(seed * n / 1073741824);
}

const MONSTERS = ["rat", "bat", "wolf", "bandit", "ghost"];
const GOODS = ["herb", "pelt", "coin", "relic"];
const PLACES = ["mill", "crypt", "harbour", "forest", "keep", "market"];

const listeners = new Map();
let timers = [];
let journal = [];
const tallies = new Map();
const player = { xp: 0, rank: 1, place: "mill", luck: 1, companion: null };
let now = 0;
let delivered = 0;
let open_quests = 0;
let completed = 0;
let failed = 0;
let medals = 0;
let digest = 0;

function on(topic, callback) {
    if (!listeners.has(topic)) { listeners.set(topic, []); }
    const entry = { callback: callback, active: true };
    listeners.get(topic).push(entry);
    return () => {
        entry.active = false;
        listeners.set(topic, listeners.get(topic).filter((other) => other.active));
    };
}

function emit(topic, event) {
    const entries = listeners.get(topic);
    if (entries == null) { return; }
    for (let i = 0, end = entries.length; i < end; i++) {
        const entry = entries[i];
        if (entry.active) {
            delivered += 1;
            entry.callback(event);
        }
    }
}

function later(delay, action) {
    const timer = { due: now + delay, action: action };
    timers.push(timer);
    return () => { timer.action = null; };
}

function run_timers() {
    if (!timers.some((timer) => timer.due <= now)) { return; }
    const ready = timers.filter((timer) => timer.due <= now);
    timers = timers.filter((timer) => timer.due > now && timer.action != null);
    for (const timer of ready) {
        if (timer.action != null) { timer.action(); }
    }
}

function note(text) {
    journal.push(text);
    if (journal.length >= 50) {
        digest = (digest * 31 + journal.join("; ").length) % 1000003;
        journal = [];
    }
}

const GOALS = {
    hunt: (done) => {
        const prey = MONSTERS[rand(5)];
        let left = 2 + rand(5);
        return on("kill", (event) => {
            if (event.monster === prey) { left -= event.elite !== undefined ? 2 : 1; }
            if (left <= 0) { done(); }
        });
    },
    gather: (done) => {
        const wanted = GOODS[rand(4)];
        let have = 0;
        return on("pickup", (event) => {
            if (event.item === wanted) { have += (event.count ?? 1) * player.luck; }
            if (have >= 8) { done(); }
        });
    },
    travel: (done) => on(`enter:${PLACES[rand(6)]}`, (event) => done()),
    survive: (done) => later(10 + rand(30), done),
    duel: (done) => on("kill", (event) => {
        if (event.elite !== undefined && event.elite.rank >= 2 && player.companion == null) { done(); }
    }),
};
const GOAL_NAMES = ["hunt", "gather", "travel", "hunt", "survive", "duel"];

const REWARDS = {
    xp: (amount) => emit("xp", amount),
    item: (name) => emit("pickup", { item: name, count: 2, source: "quest" }),
    luck: (factor) => {
        player.luck = factor;
        later(20, () => { player.luck = 1; });
    },
    companion: (details) => {
        player.companion = { name: details[0], share: details[1] };
        later(15.5, () => { player.companion = null; });
    },
};
const PRIZES = [["xp", 40], ["xp", 12.5], ["item", "relic"], ["luck", 1.5], ["companion", ["Pip", 0.25]]];

class Quest {
    constructor(number) {
        this.title = null;
        this.stages = null;
        this.cancel_goal = null;
        this.cancel_deadline = null;
        this.title = `Errand ${number}`;
        this.stages = 1 + rand(4);
        this.cancel_deadline = later(60 + rand(120), () => this.finish(false));
        open_quests += 1;
        this.advance();
    }

    advance() {
        if (this.cancel_goal != null) { this.cancel_goal(); }
        if (this.stages === 0) { return this.finish(true); }
        this.stages -= 1;
        this.cancel_goal = GOALS[GOAL_NAMES[rand(6)]](() => this.advance());
    }

    finish(won) {
        this.cancel_goal();
        this.cancel_deadline();
        open_quests -= 1;
        emit("quest", { quest: this, won: won });
    }
}

function achievement(topic, first_goal, measure) {
    let progress = 0;
    let goal = first_goal;
    on(topic, (event) => {
        progress += measure(event);
        if (progress >= goal) {
            goal *= 1.5;
            medals += 1;
            note(`Medal for ${topic} at ${Math.floor(progress)}`);
        }
    });
}

achievement("kill", 10, (event) => 1);
achievement("kill", 3, (event) => event.elite !== undefined ? event.elite.rank : 0);
achievement("pickup", 25, (event) => (event.count ?? 1));
achievement("xp", 100, (amount) => amount);
achievement("quest", 5, (event) => event.won ? 1 : 0.25);

on("kill", (event) => {
    tallies.set(event.monster, (tallies.get(event.monster) ?? 0) + 1);
    emit("xp", event.elite !== undefined ? 7.5 * event.elite.rank : 3);
});
on("xp", (amount) => {
    player.xp += player.companion != null ? amount * (1 - player.companion.share) : amount;
    if (player.xp >= player.rank * 100) {
        player.xp = 0;
        player.rank += 1;
        note(`Reached rank ${player.rank} at the ${player.place}`);
    }
});
on("quest", (event) => {
    if (event.won) {
        completed += 1;
        const prize = PRIZES[rand(5)];
        REWARDS[prize[0]](prize[1]);
    } else {
        failed += 1;
    }
    note(`${event.quest.title} is over`);
});

const ACTIONS = {
    fight: () => {
        const event = { monster: MONSTERS[rand(5)], place: player.place };
        if (rand(6) === 0) { event.elite = { rank: 1 + rand(3) }; }
        emit("kill", event);
    },
    forage: () => {
        const is_bundle = rand(3) === 0;
        const event = { item: GOODS[rand(4)] };
        if (is_bundle) { event.count = 3; }
        emit("pickup", event);
    },
    walk: () => {
        player.place = PLACES[rand(6)];
        emit(`enter:${player.place}`, null);
    },
};
const HABITS = ["fight", "fight", "forage", "walk", "fight", "forage"];

for (let turn = 0, end = Number(process.argv[2]); turn < end; turn++) {
    now += 0.5;
    if (open_quests < 30) { new Quest(turn); }
    ACTIONS[HABITS[rand(6)]]();
    run_timers();
}

console.log([delivered, completed, failed, medals, digest].join(" "));
console.log([player.rank, Math.floor(player.xp), MONSTERS.map((name) => (tallies.get(name) ?? 0)).join(" ")].join(" "));
