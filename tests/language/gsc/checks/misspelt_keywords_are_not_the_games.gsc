// flags: --externs late
spawned()
{
	self EndOn("death");                    // warning: did you mean 'endon'?
	self waittil("spawned");                // warning: did you mean 'waittill'?
	Wait(1);                                // warning: did you mean 'wait'?
}

main() { println("loaded"); }               // expect: loaded
