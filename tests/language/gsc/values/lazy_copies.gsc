// An array that is lent, moved or handed back must still never be seen to change through another name.
first(list) { return list[0]; }
same(list) { return list; }
append(list, item) { list[list.size] = item; return list; }
relay(list, item) { return append(list, item); }
keep(list) { level.kept = list; }
meddle(list) { level.list[0] = "meddled"; return list[0]; }
later(list) { wait 1; println(list[0]); }
both(whole, part) { whole[0][0] = "changed"; return part[0]; }
as_self() { copy = self; copy[0] = "copy"; return self[0]; }

main()
{
	a[0] = 1;
	b = same(a);
	a[0] = 2;
	c = relay(a, 3);
	keep(a);
	a[0] = 4;
	println(first(a), b[0], c[0], c.size, a.size, level.kept[0]);   // expect: 412212
	level.list[0] = "kept";
	println(level.list[0], " ", meddle(level.list));                // expect: meddled kept
	nest[0][0] = "own";
	println(both(nest, nest[0]), " ", a as_self());                 // expect: own 4
	rows = [];
	row = [];
	for (i = 0; i < 3; i++)
	{
		row[0] = i;
		rows[i] = row;
	}
	println(rows[0][0], rows[1][0], rows[2][0]);                    // expect: 012
	names["a"]["b"] = 1;
	for (i = 0; i < 3; i++)
	{
		old = names;
		names["a"]["b"]++;
		print(old["a"]["b"]);
	}
	println(names["a"]["b"]);                                       // expect: 1234
	game["scores"][0] = 1;
	saved = game;
	game["scores"][0] = 2;
	saved["extra"] = 1;
	println(saved["scores"][0], game["scores"][0], game.size);      // expect: 121
	thread later(level.list);
	level.list[0] = "too late";                                     // expect: meddled
}
