accepted(c)
{
	if (c) a = 1; else if (c > 1) return; else a = 2;
	for (;;) { b[0] = 1; if (c) break; }
	switch (c) { case 1: d = 1; break; case 2: return; default: d = 2; }
	for (i = 0; i < 2; i += e) { e = 1; }
	level waittill("x", f);
	return a + b.size + d + i + f;
}

lone_if(c) { if (c) x = 1; return isdefined(x); }               // error: uninitialised variable 'x'
loop_body(c) { while (c) x = 1; return x; }                     // error: begin with 'x = undefined;'
loop_top(c) { while (c) { println(x); x = 1; } }                // error: uninitialised variable 'x'
one_break(c) { while (1) { if (c) break; x = 1; break; } x++; } // error: uninitialised variable 'x'
no_default(c) { switch (c) { case 1: x = 1; } x += 1; }         // error: uninitialised variable 'x'
next_case(c) { switch (c) { case 1: x = 1; case 2: x.f = 1; } } // error: uninitialised variable 'x'
developer() { /# x = 1; #/ return x; }                          // error: uninitialised variable 'x'
misspelt(health) { return helth; }                              // error: did you mean 'health'?
unreachable() { return; x = 1; }                                // error: unreachable code

main() { }
