"use strict";

const economy = { gold: 400, lives: 500, earned: 0, bonus: 1 };

economy.earn = function (amount) {
    economy.gold += amount * economy.bonus;
    economy.earned += amount * economy.bonus;
};

economy.spend = function (amount) {
    if (economy.gold < amount) { return false; }
    economy.gold -= amount;
    return true;
};

economy.pay_interest = function () {
    economy.gold += Math.min(economy.gold * 0.05, 50);
    economy.bonus += 0.01;
};

let seed = 1;

function rand(n) {
    seed = (Math.imul(seed, 1664525) + 1013904223) & 0x3fffffff;
    return Math.floor(seed * n / 1073741824);
}

const PATH = [
    { x: 0, y: 2 }, { x: 14, y: 2 }, { x: 14, y: 8.5 }, { x: 3, y: 8.5 },
    { x: 3, y: 15 }, { x: 20.5, y: 15 }, { x: 20.5, y: 4 }, { x: 28, y: 4 },
];
const CREEP_KINDS = [
    { name: "rat", hp: 20, speed: 4, bounty: 2 },
    { name: "wolf", hp: 45, speed: 5.5, bounty: 4 },
    { name: "knight", hp: 90, speed: 3, bounty: 7, armor: 3 },
    { name: "troll", hp: 160, speed: 2.5, bounty: 12, regen: 4 },
    { name: "slime", hp: 60, speed: 3, bounty: 3, splits: 2, armor: 0.5 },
];
const TOWER_KINDS = [
    { name: "arrow", cost: 50, reach: 5, reload: 0.5, damage: 9 },
    { name: "cannon", cost: 90, reach: 4.5, reload: 2, damage: 24, splash: 1.5 },
    { name: "frost", cost: 70, reach: 4, reload: 1, damage: 2, slow: 0.6 },
    { name: "venom", cost: 80, reach: 6, reload: 1.5, damage: 3.5, poison: 6 },
];

let creeps = [];
const towers = [];
let shots = [];
let wave = 0;
let clock = 0;
let kills = 0;
let leaks = 0;

class Creep {
    constructor(kind, scale) {
        this.kind = kind;
        this.x = 0;
        this.y = 2;
        this.hp = 0;
        this.max_hp = 0;
        this.waypoint = 1;
        this.travelled = 0;
        this.chill = null;
        this.poison = null;
        this.alive = true;
        this.hp = kind.hp * scale;
        this.max_hp = this.hp;
    }

    hurt(amount, tower) {
        if (!this.alive) { return; }
        this.hp -= amount;
        tower.dealt += amount;
        if (this.hp > 0) { return; }
        this.alive = false;
        kills += 1;
        economy.earn(this.kind.bounty);
        for (let i = 0, end = (this.kind.splits ?? 0); i < end; i++) {
            const child = new Creep(CREEP_KINDS[0], 1);
            child.x = this.x + i * 0.25;
            child.y = this.y;
            child.waypoint = this.waypoint;
            child.travelled = this.travelled;
            creeps.push(child);
        }
    }

    step(dt) {
        let speed = this.kind.speed;
        if (this.chill != null) {
            speed *= this.chill.factor;
            if (clock > this.chill.ends) { this.chill = null; }
        }
        if (this.poison != null) {
            this.hurt(this.poison.rate * dt, this.poison.source);
            this.poison.left -= dt;
            if (this.poison.left <= 0) { this.poison = null; }
        }
        if (this.kind.regen !== undefined) {
            this.hp = Math.min(this.max_hp, this.hp + this.kind.regen * dt);
        }
        if (move_toward(this, PATH[this.waypoint], speed * dt)) { this.waypoint += 1; }
        this.travelled += speed * dt;
        if (this.waypoint === PATH.length && this.alive) {
            this.alive = false;
            economy.lives -= 1;
            leaks += 1;
        }
    }
}

class Tower {
    constructor(kind, x, y) {
        this.kind = kind;
        this.x = x;
        this.y = y;
        this.power = 1;
        this.cooldown = 0;
        this.target = null;
        this.dealt = 0;
    }

    can_hit(creep) { return creep.alive && distance(this, creep) <= this.kind.reach; }

    step(dt) {
        this.cooldown -= dt;
        if (this.target != null && !this.can_hit(this.target)) { this.target = null; }
        if (this.target == null) {
            for (const creep of creeps) {
                if (this.can_hit(creep) && (this.target == null || creep.travelled > this.target.travelled)) {
                    this.target = creep;
                }
            }
        }
        if (this.target != null && this.cooldown <= 0) {
            this.cooldown = this.kind.reload;
            const shot = { x: this.x, y: this.y, tower: this, target: this.target, damage: this.kind.damage * this.power };
            if (rand(10) === 0) { shot.critical = 2.5; }
            shots.push(shot);
        }
    }
}

function distance(a, b) {
    const dx = a.x - b.x;
    const dy = a.y - b.y;
    return Math.sqrt(dx * dx + dy * dy);
}

function move_toward(mover, goal, stride) {
    const gap = distance(mover, goal);
    if (gap <= stride) {
        mover.x = goal.x;
        mover.y = goal.y;
        return true;
    }
    mover.x += (goal.x - mover.x) / gap * stride;
    mover.y += (goal.y - mover.y) / gap * stride;
    return false;
}

function land(shot) {
    const kind = shot.tower.kind;
    let victims = [shot.target];
    if (kind.splash !== undefined) {
        victims = creeps.filter((creep) => distance(creep, shot) < kind.splash);
    }
    for (const creep of victims) {
        creep.hurt(Math.max(1, shot.damage * (shot.critical ?? 1) - (creep.kind.armor ?? 0)), shot.tower);
        if (kind.slow !== undefined) { creep.chill = { factor: kind.slow, ends: clock + 2 }; }
        if (kind.poison !== undefined) {
            creep.poison = { rate: kind.poison, left: 3, source: shot.tower };
        }
    }
    shot.spent = true;
}

function go_shopping() {
    const kind = TOWER_KINDS[rand(4)];
    if (towers.length < 24) {
        if (economy.spend(kind.cost)) { towers.push(new Tower(kind, rand(24), rand(18))); }
    } else if (economy.spend(200)) {
        const tower = towers[rand(24)];
        tower.power = Math.min(tower.power * 1.1, 2);
    }
}

function play_wave(dt) {
    let waiting = 30 + wave % 20;
    let next_spawn = 0;
    while (waiting > 0 || creeps.length > 0) {
        clock += dt;
        next_spawn -= dt;
        if (waiting > 0 && next_spawn <= 0) {
            creeps.push(new Creep(CREEP_KINDS[rand(5)], 1 + wave % 5));
            waiting -= 1;
            next_spawn = 0.3;
        }
        for (let i = 0, end = creeps.length; i < end; i++) { creeps[i].step(dt); }
        for (const tower of towers) { tower.step(dt); }
        for (const shot of shots) {
            if (move_toward(shot, shot.target, 12 * dt)) { land(shot); }
        }
        shots = shots.filter((shot) => shot.spent === undefined);
        creeps = creeps.filter((creep) => creep.alive);
    }
}

while (wave < Number(process.argv[2])) {
    for (let i = 0; i < 4; i++) { go_shopping(); }
    play_wave(1 / 30);
    economy.pay_interest();
    wave += 1;
}

const dealt = towers.reduce((sum, tower) => sum + tower.dealt, 0);
console.log([kills, leaks, economy.lives, towers.length].join(" "));
console.log([Math.floor(economy.gold), Math.floor(economy.earned), Math.floor(dealt), Math.floor(clock)].join(" "));
