// Path finding on a grid with a binary heap of small objects. Size: searches.

// (seed * n) >> 30, in two halves so that 32 bits are enough.
rand(n)
{
	level.seed = (level.seed * 1664525 + 1013904223) & 1073741823;
	return ((level.seed >> 15) * n + ((level.seed & 32767) * n >> 15)) >> 15;
}

magnitude(x)
{
	if (x < 0)
		return 0 - x;
	return x;
}

new_node(x, y, cost, estimate)
{
	node = spawnstruct();
	node.x = x;
	node.y = y;
	node.cost = cost;
	node.estimate = estimate;
	return node;
}

push(node)
{
	i = self.items.size;
	self.items[i] = node;
	while (i > 0)
	{
		parent = (i - 1) >> 1;
		if (self.items[parent].estimate <= node.estimate)
			break;
		self.items[i] = self.items[parent];
		i = parent;
	}
	self.items[i] = node;
}

pop()
{
	top = self.items[0];
	count = self.items.size - 1;
	node = self.items[count];
	self.items[count] = undefined;
	if (count == 0)
		return top;
	i = 0;
	while (2 * i + 1 < count)
	{
		child = 2 * i + 1;
		if (child + 1 < count && self.items[child + 1].estimate < self.items[child].estimate)
			child++;
		if (node.estimate <= self.items[child].estimate)
			break;
		self.items[i] = self.items[child];
		i = child;
	}
	self.items[i] = node;
	return top;
}

// A cell holds the cost of entering it, or 0 for a wall. Gives 0 when there is no path.
path_cost(grid, side, start_x, start_y, goal_x, goal_y)
{
	step_x[0] = 1; step_x[1] = -1; step_x[2] = 0; step_x[3] = 0;
	step_y[0] = 0; step_y[1] = 0; step_y[2] = 1; step_y[3] = -1;
	best = [];
	for (cell = 0; cell < side * side; cell++)
		best[cell] = 1000000;
	open = spawnstruct();
	open.items = [];
	best[start_y * side + start_x] = 0;
	open push(new_node(start_x, start_y, 0, 0));
	while (open.items.size > 0)
	{
		node = open pop();
		if (node.x == goal_x && node.y == goal_y)
			return node.cost;
		if (node.cost > best[node.y * side + node.x])
			continue;
		level.expanded++;
		for (direction = 0; direction < 4; direction++)
		{
			x = node.x + step_x[direction];
			y = node.y + step_y[direction];
			if (x < 0 || y < 0 || x >= side || y >= side)
				continue;
			cell = y * side + x;
			cost = node.cost + grid[cell];
			if (grid[cell] != 0 && cost < best[cell])
			{
				best[cell] = cost;
				open push(new_node(x, y, cost, cost + magnitude(goal_x - x) + magnitude(goal_y - y)));
			}
		}
	}
	return 0;
}

main()
{
	side = 96;
	level.seed = 1;
	level.expanded = 0;
	grid = [];
	for (cell = 0; cell < side * side; cell++)
		grid[cell] = rand(5);
	total = 0;
	searches = getcvarint("size");
	for (n = 0; n < searches; n++)
	{
		// Arguments would run from the last to the first.
		start_x = rand(side);
		start_y = rand(side);
		goal_x = rand(side);
		goal_y = rand(side);
		total += path_cost(grid, side, start_x, start_y, goal_x, goal_y);
	}
	println(total, " ", level.expanded);
}
