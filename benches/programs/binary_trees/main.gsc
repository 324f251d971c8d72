// Allocation and collection: short-lived trees beside one that stays. Size: the deepest tree.

grow(depth)
{
	node = spawnstruct();
	if (depth > 0)
	{
		node.left = grow(depth - 1);
		node.right = grow(depth - 1);
	}
	return node;
}

count(node)
{
	if (!isdefined(node.left))
		return 1;
	return 1 + count(node.left) + count(node.right);
}

main()
{
	deepest = getcvarint("size");
	kept = grow(deepest);
	total = 0;
	for (depth = 4; depth <= deepest; depth += 4)
	{
		for (n = 0; n < 1 << (deepest - depth + 4); n++)
			total += count(grow(depth));
	}
	println(total, " ", count(kept));
}
