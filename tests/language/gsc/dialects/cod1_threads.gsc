// flags: --dialect cod1 --developer
main()
{
	thread ear("old");
	thread ear("new");
	thread quits();
	level notify("go");
	wait "0.06";
	println(gettime(), " ", (int)"0x", " ", (1, "2.5", 0));
	/# pause(); #/
}

ear(name) { level waittill("go"); println(name); }
quits() { level endon("quit"); level notify("quit"); println("a running thread goes on"); }
pause() { wait 1; } // runtime error: wait not allowed

// expect: a running thread goes on
// expect: old
// expect: new
// expect: 100 0 (1, 2.5, 0)
