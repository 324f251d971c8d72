a() { break; }                                     // error: illegal break statement
b(x) { switch (x) { case 1: continue; } }          // error: illegal continue statement
c(x) { switch (x) { case 1: { case 2: } } }        // error: illegal case statement
d(x) { switch (x) { case 1: case 1: } }            // error: duplicate case expression
e(x) { switch (x) { case -1: } }                   // error: case expression must be an int or string
f(x) { switch (x) { x = 1; case 1: } }             // error: missing case statement
g(x) { switch (x) { case 1: return; break; } }     // error: missing case statement
h() { while (1 - 1) { } }                          // error: conditional expression cannot be always false
i() { x = 1 / 0; }                                 // error: divide by 0
j() { x = "a" - 1; }                               // error: pair 'a' and '1' has unmatching types 'string' and 'int'
k() { x = (1, 2); }                                // error: expression list must have 1 or 3 parameters
l() { k()[0] = 1; }                                // error: not an lvalue
m() { self = 1; }                                  // error: not an lvalue
n() { game.round = 1; }                            // error: game["round"]
o() { /# /# #/ #/ }                                // error: cannot recurse /#
p() { x = assert(1); }                             // error: a statement of its own
q() { thread tolower("A"); }                       // error: a built-in cannot be threaded
r() { prinln("a"); }                               // error: did you mean 'println'?
A() { }                                            // error: function 'A' already defined, on line 1
#/                                                 // error: #/ has no matching /#

main() { }
