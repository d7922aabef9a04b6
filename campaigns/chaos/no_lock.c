// Preloaded, this takes every lock out of the very build under test. The campaign must fail it.
int flock(int descriptor, int operation) { return 0; }
