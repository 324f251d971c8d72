// Reads and swaps in small int arrays. Size: how many orders of 11 cards to flip through.

// The pile is this call's own copy of the order.
count_flips(pile)
{
	flips = 0;
	while (pile[0] != 0)
	{
		low = 0;
		high = pile[0];
		while (low < high)
		{
			card = pile[low];
			pile[low] = pile[high];
			pile[high] = card;
			low++;
			high--;
		}
		flips++;
	}
	return flips;
}

main()
{
	cards = 11;
	order = [];
	turns = [];
	for (i = 0; i < cards; i++)
	{
		order[i] = i;
		turns[i] = 0;
	}
	total = 0;
	most = 0;
	count = getcvarint("size");
	for (n = 0; n < count; n++)
	{
		flips = count_flips(order);
		total += flips;
		if (flips > most)
			most = flips;

		// Rotates ever longer prefixes, carrying like an odometer.
		for (last = 1; last < cards; last++)
		{
			first = order[0];
			for (i = 0; i < last; i++)
				order[i] = order[i + 1];
			order[last] = first;
			turns[last]++;
			if (turns[last] <= last)
				break;
			turns[last] = 0;
		}
	}
	println(total, " ", most);
}
