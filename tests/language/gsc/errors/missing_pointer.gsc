// flags: --externs late
main()
{
	hook = maps\absent::hook;
	println(isdefined(hook)); // expect: 1
	[[hook]](1, 2); // runtime error: could not find script 'maps\absent'
}
