// The library that shapes.cc calls, and that calls it back.
static volatile long sink;

static __attribute__((noinline)) void stir(long n) {
	for (int i = 0; i < 1000; i++) sink += n;
}

long mix(long rounds, long (*step)(long)) {
	long sum = 0;
	while (rounds--) {
		sum += step(rounds);
		stir(sum);
	}
	return sum;
}
