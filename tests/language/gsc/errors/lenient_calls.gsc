// flags: --lenient --externs late
one(x) { return x; }
deep(n) { return deep(n + 1); }

main()
{
	f = ::one;
	u = undefined;
	for (i = 0; i < 2; i++)
	{
		print(one(1, 2), [[f]](3, 4, 5), thread one(6, 7), isdefined([[u]]()), isdefined(u one(1)));
		print(isdefined(missing()), isdefined(sin("x")), isdefined(!u), isdefined(u < 1));
		x = 1.5;
		x++;
		x[0][1] = 2;
		u notify("nobody");
		u waittill("nothing", got);
		println(" ", x, isdefined(got));
	}
	println(isdefined(deep(0)));
}
// expect: 136000000 1.50
// expect: 136000000 1.50
// expect: 0
