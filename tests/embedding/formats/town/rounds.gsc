main() {
    level.rounds = 0;
    names["Ada"] = (1, 2, 3);
    names[0] = &"GREETING";
    copy = names;
    watcher = spawnstruct();
    watcher thread watch(::describe);
    for (;;) {
        wait 0.5;
        level.rounds++;
        copy["Ada"] = level.rounds;
        watcher notify("round", names["Ada"], copy.size);
    }
}
describe(place) { return "at " + place; }
watch(say) {
    self endon("over");
    for (;;) {
        self waittill("round", place, size);
        println([[say]](place), " ", size);
    }
}
