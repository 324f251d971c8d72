main() { }

#include _empty; // error: before everything else
