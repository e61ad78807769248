// usage: kernelshark TRACE.dat [TEXT]
//
// Times KernelShark's engine as it loads a trace and, given a text, as it searches
// the Info column. It prints one JSON object. Qt, the plugins and painting are left
// out, so the real program is slower and larger.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include <libkshark.h>
#include <libkshark-tepdata.h>

static long long nanoseconds(void)
{
	struct timespec clock;

	clock_gettime(CLOCK_MONOTONIC, &clock);
	return clock.tv_sec * 1000000000LL + clock.tv_nsec;
}

// load returns the number of entries in all the buffers, or a negative one.
static ssize_t load(const char *path, struct kshark_entry ***entries)
{
	struct kshark_context *session = NULL;
	int top = kshark_instance(&session) ? kshark_open(session, path) : -1;

	if (top < 0 || kshark_tep_init_all_buffers(session, top) < 0)
		return -1;
	return kshark_load_all_entries(session, entries);
}

// count_events leaves out the entries that stand for losses.
static long long count_events(struct kshark_entry **entries, ssize_t size)
{
	long long events = 0;

	while (size--)
		events += (*entries++)->event_id >= 0;
	return events;
}

static long long count_hits(struct kshark_entry **entries, ssize_t size, const char *text)
{
	long long hits = 0;

	while (size--) {
		char *cell = kshark_get_info(*entries++);

		if (cell && strstr(cell, text))
			hits++;
		free(cell);
	}
	return hits;
}

int main(int argc, char **argv)
{
	struct kshark_entry **entries = NULL;
	long long began = nanoseconds();
	ssize_t size = argc > 1 ? load(argv[1], &entries) : -1;
	long long loaded = nanoseconds();
	struct rusage usage;

	if (size < 0) {
		fputs("KernelShark cannot load the trace\n", stderr);
		return EXIT_FAILURE;
	}
	getrusage(RUSAGE_SELF, &usage);

	long long hits = argc > 2 ? count_hits(entries, size, argv[2]) : 0;
	long long searched = nanoseconds();

	printf("\n{\"Events\":%lld,\"Hits\":%lld,\"Load\":%lld,\"Search\":%lld,\"Peak\":%lld}\n",
	       count_events(entries, size), hits, loaded - began, searched - loaded, usage.ru_maxrss * 1024LL);
	return EXIT_SUCCESS;
}
