// flags: --dialect cod4
near(a, b) { return distance(a, b) < 0.001; }

main()
{
	println(anglestoforward((0, 0, 0)), anglestoright((0, 0, 0)), anglestoup((0, 0, 0))); // expect: (1, 0, 0)(0, -1, 0)(0, 0, 1)
	println(near(anglestoforward((90, 0, 0)), (0, 0, -1)), near(anglestoright((0, 90, 0)), (1, 0, 0))); // expect: 11
	println(vectortoangles((0, -1, 1)), vectortoangles((1, 0, 0)), vectortoangles((0, 0, 0))); // expect: (315, 270, 0)(0, 0, 0)(90, 0, 0)
	println(near(combineangles((0, 30, 0), (10, 15, 20)), (10, 45, 20)), near(combineangles((0, 0, 90), (0, 0, -45)), (0, 0, 45))); // expect: 11
	a = (0, 0, 0);
	b = (4, 0, 0);
	println(pointonsegmentnearesttopoint(a, b, (1, 5, 0)), pointonsegmentnearesttopoint(a, b, (9, 5, 0))); // expect: (1, 0, 0)(4, 0, 0)
	println(vectorfromlinetopoint(a, b, (9, 5, 0)), vectorlerp(a, b, 0.25), closer(a, (1, 0, 0), b)); // expect: (0, 5, 0)(1, 0, 0)1
	vectorfromlinetopoint(a, a, b); // runtime error: must be different
}
