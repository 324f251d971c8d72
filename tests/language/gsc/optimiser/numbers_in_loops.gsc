// flags: --dialect cod4
// Specialised code must wrap and round as the runtime does, and leave a zero divisor to it.
main()
{
	hash = 7;
	sum = 0;
	low = 0;
	for (i = 1; i < 200; i++)
	{
		hash = hash * 31 + (i << i) - (hash >> i) % 13;
		sum += 1 / i;
		low = min(low, floor(sqrt(i) * -1.5));
	}
	println(hash, " ", sum, " ", low); // expect: 914490810 5.87303 -22
	x = 16777214.0;
	for (turns = 0; x + 1 > x; turns++)
		x += 1;
	println(turns, " ", int(x * 256), " ", x <= 16777217); // expect: 2 -2147483648 1
	for (i = 2; i >= 0; i--)
		print(6 / i, 7 % i); // runtime error: divide by 0
}
// expect: 3160
