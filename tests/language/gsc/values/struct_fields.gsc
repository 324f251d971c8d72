// A struct has slots for the fields that its maker assigns. They behave as any other field does.
make(is_full)
{
	s = spawnstruct();
	s.early = isdefined(s.late);
	s.late = (1, 2, 3);
	if (is_full)
		s.rare = ::make;
	return s;
}

main()
{
	for (i = 0; i < 2; i++)
	{
		s = make(i);
		s.added = i;
		s.added++;
		print(s.early, s.late, isdefined(s.rare), s.added, isdefined(s.length), " ");
		s.late = undefined;
		s.added = undefined;
		println(isdefined(s.late), isdefined(s.added));
	}
	list["x"] = 1;
	thread field_of(list);
	thread field_of((1, 2, 3));
	x = make(0)["late"]; // runtime error: struct is not an array
}

field_of(value) { return value.x; } // runtime error: array is not a field object
// expect: 0(1, 2, 3)010 00
// expect: 0(1, 2, 3)120 00
