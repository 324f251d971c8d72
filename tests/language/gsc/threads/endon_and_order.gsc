// A thread that has been woken can still be ended, and a starter that is ended stops when control comes back.
main()
{
	thread woken();
	level notify("go");
	level notify("stop");
	println(isdefined(starter()));
	thread picky();
	level notify("note", "text");
	level notify("note", 2);
}

woken() { level endon("stop"); level waittill("go"); println("never"); }
starter() { level endon("quit"); thread ender(); println("never"); return 1; }
ender() { level notify("quit"); println("ender goes on"); }
picky() { level waittillmatch("note", 2); println("matched"); } // runtime error: unmatching types

// expect: ender goes on
// expect: 0
// expect: matched
