// `[[` is two brackets, and `do` is a name where a file uses it as one.
zero() { return 0; }
pointer() { return ::zero; }
do(x) { return x; }

main()
{
	f = ::zero;
	g = ::pointer;
	list[0] = 0;
	do = level;
	println(list[list[0]], list[[[f]]()], [[[[g]]()]](), do [[f]](), do do(1), 5 %list.size); // expect: 000010
	for ({ i = 0; j = 2; } i < j; i++)
		prof_begin("x");
	do { i++; } while (0);
	println(i); // expect: 3
}
