// Each mistake gets one report, and the rest of the file is still checked.
a()
{
	x = 1                       // error: a ';' is missing after this
	y = 2;
	z = x ? 1 : 2;              // error: there is no '?:'
	if (x = 1) y = 2;           // error: to compare, write '=='
	level.hook();               // error: [[object.field]]()
	list = [1, 2];              // error: the only array literal is '[]'
	level.self = 1;             // error: 'self' is a keyword
	waittill("x");              // error: needs an object before it
	++x;                        // error: follows its variable
	x == 1;                     // error: this is not a statement
	x = 2.5f;                   // error: neither a number nor a name
	x = 2.;                     // error: a digit after its point
}

b()
{                               // error: this '{' has no matching '}'
	if (1) { a(); }

c()
{
	b();
	a()
	b();                        // warning: is a ';' missing there?
	d();                        // error: unknown function 'd'
}

main() { }
