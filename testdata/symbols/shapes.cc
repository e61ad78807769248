// The program that the recordings here profile. The tests name its lines.
#include <signal.h>
#include <stdlib.h>

extern "C" long mix(long rounds, long (*step)(long));
static volatile long sink;

namespace geometry {
template <typename T> struct Grid {
	__attribute__((always_inline)) static T cell(T n) {
		for (int i = 0; i < 2000; i++) sink = sink + n;
		return n;
	}
	__attribute__((always_inline)) static T row(T n) { return cell(n) + 1; }
	__attribute__((noinline)) static T area(T n) { return row(n) * 3; }
};
}

__attribute__((noinline)) static long descend(int depth, long rounds) {
	long sum = depth ? descend(depth - 1, rounds) : mix(rounds, geometry::Grid<long>::area);
	sink = sum;
	return sum + 1;
}

static long rounds;
static void handler(int) { sink = descend(1, rounds / 4); }

int main(int argc, char **argv) {
	rounds = atol(argv[1]);
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	return descend(3, rounds) == 0;
}
