// Nested calls on two threads. Build: gcc -finstrument-functions -pthread calls.c -o ust-calls
#include <pthread.h>
#include <unistd.h>

static void parse(void) { usleep(300); }
static void lookup(int depth) { if (depth) lookup(depth - 1); else usleep(500); }
static void handle(int i) { parse(); lookup(i % 3); }

static void *serve(void *unused)
{
	for (int i = 0; i < 20; i++) handle(i);
	return unused;
}

int main(void)
{
	pthread_t other;
	pthread_create(&other, 0, serve, 0);
	serve(0);
	return pthread_join(other, 0);
}
