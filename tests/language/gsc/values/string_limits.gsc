main()
{
	s = "x";
	for (i = 0; i < 12; i++)
		s += s;
	thread lower(s);
	println(s.size, " ", getsubstr(s, 3073).size); // expect: 4096 1023
	s += s; // runtime error: max string length exceeded
}

lower(s) { tolower(s); } // runtime error: string too long
