// flags: --dialect cod1
// The game's own scripts do these things, and later games refuse them.
name(n)
{
	switch (n)
	{
		println("never");                   // warning: nothing can reach this
		case 1:
			return "one";
			break;
		default:
			break;
			println("never");               // warning: nothing can reach this
	}
	while (0) println("never");             // warning: always false
	if (n == 3) println(", " ^ 7);          // warning: unmatching types
	if (n == 3) println(("x", 0, 0));       // warning: cannot cast
	return "other";
}

main()
{
	println(name(, 1), " ", name(2));       // expect: one other
}
