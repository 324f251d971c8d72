"use strict";

function mix(...behaviors) {
    class Mixed {}
    Object.assign(Mixed.prototype, ...behaviors);
    return Mixed;
}

let seed = 1;

function rand(n) {
    seed = (Math.imul(seed, 1664525) + 1013904223) & 0x3fffffff;
    return Math.floor(seed * n / 1073741824);
}

const Element = { Steel: "Steel", Fire: "Fire", Ice: "Ice", Holy: "Holy" };

let blows = 0;
let healed = 0;
let rounds = 0;

const Effect = {
    on_turn(unit) {},

    on_damage(amount, element) { return amount; },

    blocks_action() { return false; },
};

class Burning extends mix(Effect) {
    constructor() {
        super();
        this.turns = 3;
    }

    on_turn(unit) { unit.take_damage(unit.max_hp * 0.04, Element.Fire, null); }
}

class Frozen extends mix(Effect) {
    constructor() {
        super();
        this.turns = 2;
    }

    blocks_action() { return true; }

    on_damage(amount, element) { return element === Element.Steel ? amount * 1.5 : amount; }
}

class Blessed extends mix(Effect) {
    constructor() {
        super();
        this.turns = 3;
    }

    on_turn(unit) { unit.heal(4); }
}

class Cursed extends mix(Effect) {
    constructor() {
        super();
        this.turns = 5;
    }

    on_damage(amount, element) { return amount + 3; }
}

class Barrier extends mix(Effect) {
    constructor() {
        super();
        this.turns = 3;
        this.strength = 20;
    }

    on_damage(amount, element) {
        const soaked = Math.min(amount, this.strength);
        this.strength -= soaked;
        return amount - soaked;
    }
}

const Unit = {
    is_alive() { return this.hp > 0; },

    resist(amount, element) { return amount; },

    on_struck(attacker) {},

    on_death() {},

    threat() { return this.attack; },

    choose(foes) { return foes[rand(foes.length)]; },

    act(friends, foes) { this.choose(foes).take_damage(this.attack + rand(5), Element.Steel, this); },

    heal(amount) {
        const gain = Math.min(amount, this.max_hp - this.hp);
        this.hp += gain;
        healed += gain;
    },

    take_damage(amount, element, attacker) {
        if (!this.is_alive()) { return; }
        for (const effect of this.effects) { amount = effect.on_damage(amount, element); }
        this.hp -= this.resist(amount, element);
        blows += 1;
        if (!this.is_alive()) {
            this.on_death();
        } else if (attacker != null) {
            this.on_struck(attacker);
        }
    },

    take_turn(friends, foes) {
        const can_act = !this.effects.some((effect) => effect.blocks_action());
        for (const effect of this.effects) {
            if (this.is_alive()) { effect.on_turn(this); }
            effect.turns -= 1;
        }
        if (this.effects.length > 0) { this.effects = this.effects.filter((effect) => effect.turns > 0); }
        if (can_act && this.is_alive()) { this.act(friends, foes); }
    },
};

const Armored = {
    reduce_by_armor(amount, element) {
        switch (element) {
            case Element.Steel: {
                return Math.max(1, amount - this.armor);
            }
            case Element.Fire: {
                return amount * 1.25;
            }
            default: {
                return amount;
            }
        }
    },
};

const Caster = {
    try_cast(cost) {
        this.mana += 2.5;
        if (this.mana < cost) { return false; }
        this.mana -= cost;
        return true;
    },
};

class Soldier extends mix(Unit, Armored) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 12;
        this.speed = 10;
        this.effects = [];
        this.side = null;
        this.order = 0;
        this.armor = 4;
    }

    resist(amount, element) { return this.reduce_by_armor(amount, element); }
}

class Archer extends mix(Unit) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 12;
        this.speed = 14;
        this.effects = [];
        this.side = null;
        this.order = 0;
    }

    choose(foes) { return foes.reduce((best, foe) => foe.hp < best.hp ? foe : best, foes[0]); }
}

class Berserker extends mix(Unit) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 12;
        this.speed = 10;
        this.effects = [];
        this.side = null;
        this.order = 0;
        this.rage = 0;
    }

    on_struck(attacker) { this.rage += 1.5; }

    threat() { return this.attack + this.rage; }

    act(friends, foes) { this.choose(foes).take_damage(this.threat(), Element.Steel, this); }
}

class Pyromancer extends mix(Unit, Caster) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 7;
        this.speed = 10;
        this.effects = [];
        this.side = null;
        this.order = 0;
        this.mana = 30;
    }

    resist(amount, element) { return element === Element.Fire ? 0 : amount; }

    act(friends, foes) {
        if (!this.try_cast(14)) { return Unit.act.call(this, friends, foes); }
        for (const foe of foes) {
            foe.take_damage(6, Element.Fire, this);
            if (rand(4) === 0) { foe.effects.push(new Burning()); }
        }
    }
}

class IceWitch extends mix(Unit, Caster) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 12;
        this.speed = 11.5;
        this.effects = [];
        this.side = null;
        this.order = 0;
        this.mana = 30;
    }

    choose(foes) {
        return foes.reduce((best, foe) => foe.threat() > best.threat() ? foe : best, foes[0]);
    }

    act(friends, foes) {
        const foe = this.choose(foes);
        foe.take_damage(9, Element.Ice, this);
        if (this.try_cast(10)) { foe.effects.push(new Frozen()); }
    }
}

class Paladin extends mix(Unit, Armored, Caster) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 12;
        this.speed = 7;
        this.effects = [];
        this.side = null;
        this.order = 0;
        this.armor = 6;
        this.mana = 30;
    }

    resist(amount, element) { return this.reduce_by_armor(amount, element) * 0.9; }

    act(friends, foes) {
        const hurt = friends.filter((friend) => friend.hp < friend.max_hp / 2);
        if (hurt.length > 0 && this.try_cast(16)) {
            hurt[0].heal(18);
            hurt[0].effects.push(rand(2) === 0 ? new Blessed() : new Barrier());
        } else {
            this.choose(foes).take_damage(this.attack, Element.Holy, this);
        }
    }
}

class Skeleton extends mix(Unit) {
    constructor() {
        super();
        this.hp = 30;
        this.max_hp = 30;
        this.attack = 6;
        this.speed = 10;
        this.effects = [];
        this.side = null;
        this.order = 0;
    }

    resist(amount, element) { return element === Element.Holy ? amount * 2 : amount; }
}

class Necromancer extends mix(Unit, Caster) {
    constructor() {
        super();
        this.hp = 100;
        this.max_hp = 100;
        this.attack = 8;
        this.speed = 10;
        this.effects = [];
        this.side = null;
        this.order = 0;
        this.mana = 30;
    }

    on_struck(attacker) {
        if (!(attacker instanceof Paladin) && rand(3) === 0) { attacker.effects.push(new Cursed()); }
    }

    on_death() {
        for (let i = 0; i < 2; i++) { enlist(this.side, new Skeleton()); }
    }

    act(friends, foes) {
        if (!this.try_cast(25)) { return Unit.act.call(this, friends, foes); }
        enlist(this.side, new Skeleton());
    }
}

const RECRUITS = [Soldier, Archer, Berserker, Pyromancer, IceWitch, Paladin, Necromancer];
let enlisted = 0;

function enlist(side, unit) {
    enlisted += 1;
    unit.side = side;
    unit.order = enlisted;
    side.units.push(unit);
}

function raise_army() {
    const side = { units: [], enemy: null };
    for (let i = 0; i < 10; i++) {
        const Recruit = RECRUITS[rand(7)];
        enlist(side, new Recruit());
    }
    return side;
}

function living(side) {
    return side.units.filter((unit) => unit.is_alive());
}

function fight(red, blue) {
    red.enemy = blue;
    blue.enemy = red;
    for (let turn = 0; turn < 60; turn++) {
        rounds += 1;
        const queue = living(red);
        for (const unit of living(blue)) { queue.push(unit); }
        queue.sort((a, b) => a.speed === b.speed ? a.order - b.order : b.speed - a.speed);
        for (const unit of queue) {
            const foes = living(unit.side.enemy);
            if (foes.length === 0) { return unit.side === red ? "red" : "blue"; }
            if (unit.is_alive()) { unit.take_turn(living(unit.side), foes); }
        }
    }
    return "draw";
}

const results = { red: 0, blue: 0, draw: 0 };
for (let battle = 0, end = Number(process.argv[2]); battle < end; battle++) {
    const winner = fight(raise_army(), raise_army());
    results[winner] += 1;
}

console.log([results.red, results.blue, results.draw].join(" "));
console.log([rounds, blows, enlisted, Math.floor(healed)].join(" "));
