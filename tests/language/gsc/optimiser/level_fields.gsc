// What is remembered of a field of `level` must die at every store that may reach it.
bump() { self.count++; }
either(object) { object.count += 10; }

main()
{
	level.count = 0;
	level.list[0] = 0;
	alias = level;
	other = spawnstruct();
	other.count = 0;
	for (i = 0; i < 3; i++)
	{
		before = level.list;
		level.count++;
		alias.count += level.count;
		bump();
		level.list[0] = level.count;
		either(level);
		either(other);
		level.sometimes = i;
		if (i == 1)
			alias.sometimes = undefined;
		copy = level.absent;
		println(level.count, " ", before[0], " ", level.list[0], " ", isdefined(level.sometimes));
	}
}
// expect: 13 0 3 1
// expect: 39 3 29 0
// expect: 91 29 81 1
