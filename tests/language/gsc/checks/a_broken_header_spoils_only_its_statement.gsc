main(x)
{
	if (x = 1) { x = 2; } else { x = 3; }   // error: to compare, write '=='
	for (i = 0 1; i < 3; i++) { x = i; }    // error: expected ';'
	while (x > ) { x--; }                   // error: expected a value
	if (x) { x = 1 }                        // error: expected ';'
	x = (1 + 2;                             // error: expected ')'
	x = 1 2;                                // error: expected ';'
	printn(x);                              // error: did you mean 'print
}
