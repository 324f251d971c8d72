// Each gets one report, which names the keyword.
main(list)
{
	Wait 1;                                 // error: did you mean 'wait'?
	If (list.size) { x = 1; } else { x = 2; } // error: did you mean 'if'?
	For (i = 0; i < 3; i++) { x = i; }      // error: did you mean 'for'?
	whiel (1) { wait 1; }                   // error: did you mean 'while'?
	self Thread main();                     // error: did you mean 'thread'?
	foreach (item in list) { x = item; }    // error: 'foreach' came with later games
	level Notify("go");                     // error: did you mean 'notify'?
	for (;;) { Break; }                     // error: did you mean 'break'?
	retrun 1;                               // error: did you mean 'return'?
}
