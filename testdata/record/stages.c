// A client and a server that mark their stages, for testing a diff of two runs.
// usage: stages SEED PERCENT, where the server's encode stage takes PERCENT of its usual time.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { requests = 100 };
static int marker;

static void mark(const char *name)
{
	char text[64];
	int size = name ? sprintf(text, "B|%d|%s", getpid(), name) : sprintf(text, "E|%d", getpid());
	if (write(marker, text, size) != size)
		exit(1);
}

// Each run of a stage is up to 15 % longer or shorter than the mean.
static void stage(const char *name, long steps)
{
	mark(name);
	for (volatile long i = steps * (850 + rand() % 301) / 1000; i > 0; i--)
		;
	mark(NULL);
}

int main(int argc, char **argv)
{
	int there[2], back[2];
	char byte = 0;
	marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
	if (argc != 3 || marker < 0 || pipe(there) || pipe(back))
		return 1;
	if (fork() == 0) {
		prctl(PR_SET_NAME, "server");
		srand(1000 + atoi(argv[1]));
		for (int i = 0; i < requests && read(there[0], &byte, 1) == 1; i++) {
			stage("lookup", 10000);
			stage("encode", 400L * atoi(argv[2]));
			if (write(back[1], &byte, 1) != 1)
				return 1;
		}
		return 0;
	}
	prctl(PR_SET_NAME, "client");
	srand(atoi(argv[1]));
	for (int i = 0; i < requests; i++) {
		mark("request");
		stage("parse", 15000);
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			return 1;
		stage("render", 20000);
		mark(NULL);
		usleep(500 + rand() % 500);
	}
	return wait(NULL) < 0;
}
