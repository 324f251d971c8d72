"use strict";

let seed = 1;

function rand(n) {
    seed = (Math.imul(seed, 1664525) + 1013904223) & 0x3fffffff;
    return Math.floor(seed * n / 1073741824);
}

const DATA = [
    "<'items': <",
    "'sword': <'slot': 'hand', 'price': 30, 'weight': 3.5, 'stats': <'attack': 8>>,",
    "'axe': <'slot': 'hand', 'price': 26, 'weight': 5, 'stats': <'attack': 10.5, 'speed': -1>>,",
    "'wand': <'price': 44.5, 'slot': 'hand', 'stats': <'magic': 9, 'attack': 2>, 'sockets': 2>,",
    "'helm': <'slot': 'head', 'price': 18, 'weight': 2, 'stats': <'armor': 3>, 'sockets': 1>,",
    "'mail': <'slot': 'body', 'price': 55, 'weight': 9.25, 'stats': <'armor': 8, 'speed': -2.5>>,",
    "'boots': <'slot': 'feet', 'weight': 1, 'price': 12, 'stats': <'speed': 3, 'armor': 0.5>>,",
    "'ore': <'price': 2, 'weight': 1.5, 'stack': 20>, 'herb': <'price': 0.5, 'stack': 50>,",
    "'hide': <'price': 3, 'weight': 0.75, 'stack': 10>, 'gem': <'price': 40, 'stack': 5, 'rare': true>,",
    "'potion': <'price': 9, 'weight': 0.25, 'stack': 8, 'heals': 25>>,",
    "'affixes': [",
    "<'prefix': 'Keen', 'add': <'attack': 3>>, <'prefix': 'Heavy', 'add': <'armor': 2, 'speed': -0.5>, 'worth': 1.2>,",
    "<'suffix': 'of Haste', 'add': <'speed': 2.25>, 'worth': 1.5>, <'prefix': 'Rusty', 'scale': 0.75, 'worth': 0.5>,",
    "<'suffix': 'of Stars', 'add': <'magic': 4, 'luck': 1>, 'worth': 2>, <'prefix': 'Royal', 'scale': 1.25>],",
    "'tables': <",
    "'chest': [<'odds': 5, 'table': 'scraps', 'rolls': 3>, <'odds': 3, 'table': 'gear'>,",
    "<'odds': 2, 'gold': [5, 40]>, <'odds': 1, 'table': 'chest', 'rolls': 2>],",
    "'scraps': [<'odds': 4, 'item': 'ore', 'count': [1, 4]>, <'odds': 5, 'item': 'herb', 'count': 3>,",
    "<'odds': 3, 'item': 'hide'>, <'item': 'gem'>, <'odds': 2>],",
    "'gear': [<'odds': 2, 'item': 'sword'>, <'item': 'axe'>, <'item': 'wand'>, <'odds': 2, 'item': 'helm'>,",
    "<'item': 'mail'>, <'odds': 2, 'item': 'boots'>]>,",
    "'recipes': [<'makes': 'potion', 'needs': [['herb', 6]], 'count': 2>,",
    "<'makes': 'sword', 'needs': [['ore', 8], ['hide', 1]], 'fee': 4.5>,",
    "<'makes': 'boots', 'needs': [['hide', 5]]>, <'makes': 'wand', 'needs': [['gem', 2], ['ore', 2]], 'fee': 10>]>",
];
const STATS = ["attack", "armor", "speed", "magic", "luck"];
const SLOTS = ["hand", "head", "body", "feet"];
const TASTE = { attack: 2, armor: 1.5, magic: 1.75 };

const data = JSON.parse(DATA.join("").replaceAll("'", "\"").replaceAll("<", "{").replaceAll(">", "}"));
const hero = { gold: 0, hp: 100, bag: [], worn: {} };
const seen = new Map();
let distinct = 0;
let crafted = 0;
let upgrades = 0;
let best_power = 0;

function amount_of(spec) {
    if (Array.isArray(spec)) { return spec[0] + rand(spec[1] - spec[0] + 1); }
    return spec;
}

function enchant(item, affix) {
    if (affix.prefix !== undefined) { item.name = `${affix.prefix} ${item.name}`; }
    if (affix.suffix !== undefined) { item.name = `${item.name} ${affix.suffix}`; }
    if (affix.add !== undefined) {
        for (const stat in affix.add) {
            const bonus = affix.add[stat];
            item.stats[stat] = (item.stats[stat] ?? 0) + bonus;
        }
    }
    if (affix.scale !== undefined) {
        for (const stat of STATS) {
            if (item.stats[stat] !== undefined) { item.stats[stat] *= affix.scale; }
        }
    }
    item.price *= (affix.worth ?? 1);
}

function make_item(id, count) {
    const base = data.items[id];
    const item = { id: id, name: id, price: base.price, count: count };
    if (base.stats !== undefined) {
        item.stats = { ...base.stats };
        for (let i = 0, end = rand(3) + (base.sockets ?? 0); i < end; i++) {
            enchant(item, data.affixes[rand(data.affixes.length)]);
        }
        if (!seen.has(item.name)) { distinct += 1; }
        seen.set(item.name, (seen.get(item.name) ?? 0) + 1);
    }
    return item;
}

function roll(table_name, drops) {
    const entries = data.tables[table_name];
    let ticket = rand(entries.reduce((sum, entry) => sum + (entry.odds ?? 1), 0));
    for (const entry of entries) {
        ticket -= (entry.odds ?? 1);
        if (ticket < 0) {
            if (entry.table !== undefined) {
                for (let i = 0, end = (entry.rolls ?? 1); i < end; i++) { roll(entry.table, drops); }
            } else if (entry.item !== undefined) {
                drops.push(make_item(entry.item, amount_of((entry.count ?? 1))));
            } else if (entry.gold !== undefined) {
                drops.push(amount_of(entry.gold));
            }
            break;
        }
    }
    return drops;
}

function score(item) {
    if (item == null) { return 0; }
    let total = 0;
    for (const stat of STATS) { total += (item.stats[stat] ?? 0) * (TASTE[stat] ?? 1); }
    return total;
}

function pick_up(item) {
    const base = data.items[item.id];
    if (base.slot !== undefined && score(item) > score(hero.worn[base.slot])) {
        const old = hero.worn[base.slot];
        hero.worn[base.slot] = item;
        upgrades += 1;
        if (old != null) { hero.bag.push(old); }
        return;
    }
    const pile = hero.bag.find((held) => held.id === item.id && held.count + item.count <= (base.stack ?? 1));
    if (pile != null) {
        pile.count += item.count;
    } else {
        hero.bag.push(item);
    }
}

function count_of(id) {
    return hero.bag.reduce((sum, item) => item.id === id ? sum + item.count : sum, 0);
}

function use_up(id, count) {
    for (const item of hero.bag) {
        if (item.id === id) {
            const taken = Math.min(item.count, count);
            item.count -= taken;
            count -= taken;
        }
    }
    hero.bag = hero.bag.filter((item) => item.count > 0);
}

function craft() {
    for (const recipe of data.recipes) {
        if (!recipe.needs.some((need) => count_of(need[0]) < need[1])) {
            for (const need of recipe.needs) { use_up(need[0], need[1]); }
            hero.gold -= (recipe.fee ?? 0);
            pick_up(make_item(recipe.makes, (recipe.count ?? 1)));
            crafted += 1;
        }
    }
}

function burden() {
    let total = 0;
    for (const item of hero.bag) { total += (data.items[item.id].weight ?? 0) * item.count; }
    return total;
}

function visit_town() {
    const kept = [];
    for (const item of hero.bag) {
        if (item.stats !== undefined || (kept.length > 8 && data.items[item.id].rare === undefined)) {
            hero.gold += item.price * item.count / 2;
        } else {
            kept.push(item);
        }
    }
    hero.bag = kept;
    best_power = Math.max(best_power, SLOTS.reduce((sum, slot) => sum + score(hero.worn[slot]), 0));
    delete hero.worn[SLOTS[rand(4)]];
}

for (let chest = 0, end = Number(process.argv[2]); chest < end; chest++) {
    for (const drop of roll("chest", [])) {
        if (typeof drop === "object") {
            pick_up(drop);
        } else {
            hero.gold += drop;
        }
    }
    hero.hp -= rand(7);
    if (hero.hp < 50 && count_of("potion") > 0) {
        use_up("potion", 1);
        hero.hp += data.items.potion.heals;
    }
    if (chest % 4 === 0) { craft(); }
    if (burden() > 70 || hero.bag.length > 24) { visit_town(); }
}

console.log([Math.floor(hero.gold), hero.hp, hero.bag.length, Math.floor(best_power * 100)].join(" "));
console.log([distinct, (seen.get("Keen sword") ?? 0), crafted, upgrades].join(" "));
