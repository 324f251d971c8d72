// flags: --dialect cod4
// An array changes its form when its keys stop being 0 to n-1. Nothing shows but the speed.
keys(array)
{
	all = getarraykeys(array);
	text = "";
	for (i = 0; i < all.size; i++)
		text += all[i] + "=" + array[all[i]] + " ";
	return text + array.size;
}

main()
{
	for (turn = 0; turn < 2; turn++)
	{
		a = [];
		for (i = 0; i < 4; i++)
			a[i] = i * 10;
		b = a;
		a[3] = undefined;
		a[9] = undefined;
		b[1] = undefined;
		b[1] = 0.5;
		c = [];
		for (i = 2; i > 0; i--)
			c[i] = (i, 0, 0);
		println(keys(a), "; ", keys(b), "; ", keys(c));
	}
	a[8388607] = 1;
	a[8388608] = 1; // runtime error: array index 8388608 out of range
}
// expect: 2=20 1=10 0=0 3; 1=0.5 3=30 2=20 0=0 4; 1=(1, 0, 0) 2=(2, 0, 0) 2
// expect: 2=20 1=10 0=0 3; 1=0.5 3=30 2=20 0=0 4; 1=(1, 0, 0) 2=(2, 0, 0) 2
