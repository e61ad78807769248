// Plants one cause of delay among innocent tasks, on two CPUs, and turns tracing on
// while they run. It prints what an analysis should find, as the columns of
// ../planted/truth.tsv from "finding" on. A twin does the same with the fault at a harmless size.
// With RECORDED set in the environment it is a recorder's command, and leaves tracing to that.
// usage: planted SCENARIO [twin]
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef long long ns;
#define US 1000LL
#define MS 1000000LL
#define TRACING "/sys/kernel/tracing/"
#define MODULE "/sys/module/planted_faults/parameters/"
// The fault strikes in the request BAD, or in the three that are OFTEN.
enum { REQUESTS = 24, BAD = 14 };
#define OFTEN(i) ((i) % 7 == 0 && (i) > 0)

static struct {
	ns start;
	// The victim's worst stretch, and how much of it was planted.
	ns from, to, planted;
	// What the culprit measured of itself in the current request.
	ns culprit;
	pthread_mutex_t mutex;
	sem_t jobs;
} *shared;

static int twin, variant, markers, module, tasks, done[2], link_a[2], link_b[2];
static pid_t pids[16];

static ns clock_ns(clockid_t clock)
{
	struct timespec t;
	clock_gettime(clock, &t);
	return t.tv_sec * 1000 * MS + t.tv_nsec;
}

static ns now(void) { return clock_ns(CLOCK_MONOTONIC); }

static void sleep_until(ns t)
{
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){t / (1000 * MS), t % (1000 * MS)}, NULL);
}

static ns between(ns low, ns high) { return low + random() % (high - low); }
static void think(void) { sleep_until(now() + between(3 * MS, 8 * MS)); }
static ns fault(int strikes, ns size, ns harmless) { return strikes && !twin ? size : harmless; }

// Uses CPU time, and returns how much. With instruction counting QEMU runs one CPU at a
// time, and a pause makes it turn to the other, which would otherwise seem to stall.
static ns work(ns time)
{
	ns start = clock_ns(CLOCK_THREAD_CPUTIME_ID), used;
	do {
		for (int i = 0; i < 4; i++) {
			for (int j = 0; j < 100; j++)
				__asm__ volatile(".rept 16; nop; .endr");
			__builtin_ia32_pause();
		}
	} while ((used = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) < time);
	return used;
}

static void say(int fd, const char *format, ...)
{
	char line[96];
	va_list args;
	va_start(args, format);
	if (write(fd, line, vsnprintf(line, sizeof line, format, args)) < 0)
		err(1, "cannot write %s", line);
	va_end(args);
}

static int must_open(const char *path, int flags)
{
	int fd = open(path, flags);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static char *read_line(const char *path)
{
	char *line = calloc(1, 64);
	if (read(must_open(path, O_RDONLY), line, 63) < 0)
		err(1, "%s", path);
	line[strcspn(line, "\n")] = 0;
	return line;
}

static void tell(int fd, ns message)
{
	if (write(fd, &message, sizeof message) < 0)
		err(1, "write");
}

static ns hear(int fd)
{
	ns message;
	if (read(fd, &message, sizeof message) != sizeof message)
		err(1, "read");
	return message;
}

static void note(ns from, ns to, ns planted)
{
	if (to - from > shared->to - shared->from)
		shared->from = from, shared->to = to, shared->planted = planted;
}

static ns begin(const char *name)
{
	say(markers, "B|%d|%s", getpid(), name);
	return now();
}

static void end(ns began, ns planted)
{
	note(began, now(), planted);
	say(markers, "E|%d", getpid());
}

static void allow(pid_t pid, int mask)
{
	cpu_set_t set;
	CPU_ZERO(&set);
	for (int cpu = 0; cpu < 2; cpu++)
		if (mask >> cpu & 1)
			CPU_SET(cpu, &set);
	if (sched_setaffinity(pid, sizeof set, &set))
		err(1, "affinity");
}

// A FIFO priority of 0 means an ordinary task.
static void become(const char *name, int cpu, int fifo)
{
	prctl(PR_SET_NAME, name);
	allow(0, 1 << cpu);
	if (sched_setscheduler(0, fifo ? SCHED_FIFO : SCHED_OTHER, &(struct sched_param){fifo}))
		err(1, "priority");
}

// The recording ends when one task returns.
static pid_t spawn(const char *name, int cpu, int fifo, void (*run)(void))
{
	pid_t pid = fork();
	if (pid)
		return pids[tasks++] = pid;
	become(name, cpu, fifo);
	srandom(1 + tasks);
	sleep_until(shared->start + tasks * 200 * US);
	run();
	sleep_until(now() + 2 * MS);
	tell(done[1], 0);
	for (;;)
		pause();
}

// The innocent. One has a true period, and one waits long on a futex for want of work.

static void logger(void)
{
	for (;; sleep_until(now() + between(6 * MS, 12 * MS)))
		work(between(150 * US, 300 * US));
}

static void indexer(void)
{
	for (;; sleep_until(now() + between(4 * MS, 9 * MS))) {
		work(between(300 * US, 700 * US));
		if (random() % 2)
			sem_post(&shared->jobs);
	}
}

static void encoder(void)
{
	while (!sem_wait(&shared->jobs))
		work(between(300 * US, 600 * US));
}

static void sampler(void)
{
	for (ns next = now();; sleep_until(next += 10 * MS))
		work(150 * US);
}

// A chain of servers: client, frontend, backend, storage.

static struct { int ask, hear_answer, hear_question, answer; } hops[3];

static void serve(int hop)
{
	for (;;) {
		ns i = hear(hops[hop].hear_question), used = work(fault(hop == 1 && i == BAD, 20 * MS, 120 * US));
		if (hop == 1)
			shared->culprit = used;
		if (hop < 2)
			tell(hops[hop + 1].ask, i), hear(hops[hop + 1].hear_answer);
		tell(hops[hop].answer, i);
	}
}

static void frontend(void) { serve(0); }
static void backend(void) { serve(1); }
static void storage(void) { serve(2); }

static void chain_client(void)
{
	for (int i = 0; i < REQUESTS; i++, think()) {
		ns began = begin("request");
		tell(hops[0].ask, i), hear(hops[0].hear_answer);
		end(began, shared->culprit);
	}
}

static void connect_hop(int hop, int tcp)
{
	int there[2], back[2];
	if (tcp) {
		struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
		socklen_t size = sizeof address;
		int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
		if (bind(listener, (void *)&address, size) || listen(listener, 1) || getsockname(listener, (void *)&address, &size) ||
		    connect(client, (void *)&address, size))
			err(1, "loopback");
		there[1] = back[0] = client, there[0] = back[1] = accept(listener, NULL, NULL);
		for (int i = 0; i < 2; i++)
			setsockopt(there[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	} else if (pipe(there) || pipe(back)) {
		err(1, "pipe");
	}
	hops[hop].ask = there[1], hops[hop].hear_question = there[0], hops[hop].answer = back[1], hops[hop].hear_answer = back[0];
}

static void chain(void)
{
	for (int hop = 0; hop < 3; hop++)
		connect_hop(hop, variant);
	spawn("storage", 1, 0, storage), spawn("backend", 0, 0, backend), spawn("frontend", 1, 0, frontend);
	spawn("client", 0, 0, chain_client);
}

// Works for as long as it is told to.
static void hog(void)
{
	for (;;) {
		ns time = hear(link_b[0]);
		shared->culprit = work(time);
	}
}

// A priority inversion, or with the variant, inheritance.

static void inversion_low(void)
{
	for (int i = 0;; i++, think()) {
		int holds = i % 4 == BAD % 4;
		if (holds)
			pthread_mutex_lock(&shared->mutex);
		tell(link_a[1], i);
		ns used = work(500 * US);
		if (variant)
			shared->culprit = used;
		if (holds)
			pthread_mutex_unlock(&shared->mutex);
	}
}

static void inversion_high(void)
{
	for (ns i; (i = hear(link_a[0])) < REQUESTS;) {
		ns began = begin("request");
		if (i == BAD)
			tell(link_b[1], fault(1, 20 * MS, 200 * US));
		pthread_mutex_lock(&shared->mutex);
		work(150 * US);
		pthread_mutex_unlock(&shared->mutex);
		end(began, shared->culprit);
	}
}

static void inversion(void)
{
	spawn("backup", 0, 40, hog), spawn("control", 0, 70, inversion_high), spawn("journal", 0, 10, inversion_low);
}

// A periodic thread that skips the cycles that it is too late for.

static void periodic(void)
{
	for (ns next = now(), last = next + 160 * MS; next < last;) {
		sleep_until(next += 4 * MS);
		ns woke = now();
		note(next, woke, woke - next);
		say(markers, "B|%d|cycle", getpid()), work(250 * US), say(markers, "E|%d", getpid());
		while (next + 4 * MS < now())
			next += 4 * MS;
	}
}

static void periodic_hog(void)
{
	for (int i = 0;; i++, think())
		work(fault(i == BAD, 18 * MS, 150 * US));
}

static void missed_period(void) { spawn("control", 0, 60, periodic), spawn("backup", 0, 80, periodic_hog); }

// A task that is woken at odd times, now and then behind a hog.

static pid_t woken;
enum { BEHIND_EQUAL, FREE_TO_MOVE, PINNED };

static void handler(void)
{
	for (int i = 0; i < REQUESTS; i++) {
		ns sent = hear(link_a[0]), woke = now();
		note(sent, woke, woke - sent);
		say(markers, "B|%d|request", getpid()), work(200 * US), say(markers, "E|%d", getpid());
		tell(hops[0].answer, 0);
	}
}

static void sensor(void)
{
	for (int i = 0;; i++, think()) {
		// The trace is to show that it may use both CPUs. With no load balancing it then stays on CPU 0.
		if (variant == FREE_TO_MOVE && i <= 6)
			allow(woken, i == 6 ? 3 : 2 >> i % 2);
		if (variant == BEHIND_EQUAL ? i == BAD : OFTEN(i)) {
			tell(link_b[1], fault(1, 15 * MS, 400 * US));
			sleep_until(now() + 200 * US);
		}
		tell(link_a[1], now()), hear(hops[0].hear_answer);
	}
}

static void slow_wakeup(void)
{
	connect_hop(0, 0);
	woken = spawn("handler", 0, variant == BEHIND_EQUAL ? 50 : 0, handler);
	spawn("backup", 0, 50, hog), spawn("sensor", 1, 0, sensor);
}

static void renderer(void)
{
	for (int i = 0; i < REQUESTS; i++, think()) {
		ns began = begin("frame");
		end(began, work(fault(i == BAD, 25 * MS, between(600 * US, 900 * US))));
	}
}

static void slow_slice(void) { spawn("render", 0, 0, renderer); }

// A mutex whose holder computes.

static void futex_holder(void)
{
	for (int i = 0;; i++, think()) {
		pthread_mutex_lock(&shared->mutex);
		tell(link_a[1], i);
		shared->culprit = work(fault(OFTEN(i), 12 * MS, i % 4 ? 0 : 150 * US));
		pthread_mutex_unlock(&shared->mutex);
	}
}

static void futex_client(void)
{
	while (hear(link_a[0]) < REQUESTS) {
		ns began = begin("request");
		work(100 * US);
		pthread_mutex_lock(&shared->mutex), pthread_mutex_unlock(&shared->mutex);
		end(began, shared->culprit);
	}
}

static void futex(void) { spawn("client", 0, 0, futex_client), spawn("compactor", 1, 0, futex_holder); }

// An mmap_lock whose holder sleeps.

static void *mapper(void *unused)
{
	become("mapper", 1, 0);
	for (int i = 0;; i++, think()) {
		tell(link_a[1], i);
		say(module, "mmap-lock %lld", fault(OFTEN(i), 12 * MS, 50 * US));
	}
	return NULL;
}

static void mapping_client(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_create(&(pthread_t){0}, NULL, mapper, NULL);
	while (hear(link_a[0]) < REQUESTS) {
		ns began = begin("request");
		work(300 * US);
		ns asked = now();
		madvise(page, 4096, MADV_DONTNEED);
		end(began, now() - asked);
	}
}

static void kernel_lock(void) { spawn("client", 0, 0, mapping_client); }

static void reader(void)
{
	static char block[4096] __attribute__((aligned(4096)));
	int disk = must_open("/dev/sda", O_RDONLY | O_DIRECT), delay = must_open("/sys/bus/pseudo/drivers/scsi_debug/ndelay", O_WRONLY);
	for (int i = 0; i < REQUESTS; i++, think()) {
		ns time = fault(OFTEN(i), (30 + i) * MS, between(200 * US, 400 * US));
		say(delay, "%lld", time);
		ns began = begin("request");
		if (pread(disk, block, sizeof block, i * 65536) < 0)
			err(1, "disk");
		work(100 * US);
		end(began, time);
	}
}

static void disk(void) { spawn("client", 0, 0, reader); }

// A work item that is slow, or with the variant, is queued behind a slow one.

static void work_client(void)
{
	for (ns i; (i = hear(link_a[0])) < REQUESTS;) {
		ns began = begin("request");
		say(module, "lookup %lld", fault(i == BAD && !variant, 20 * MS, 200 * US));
		end(began, 0);
		tell(link_b[1], 0);
	}
}

static void flusher(void)
{
	for (int i = 0;; i++, think()) {
		if (OFTEN(i))
			say(module, "compact %lld", fault(i == BAD && variant, 20 * MS, 200 * US));
		tell(link_a[1], i), hear(link_b[0]);
	}
}

static void work_item(void) { spawn("client", 1, 0, work_client), spawn("flusher", 1, 0, flusher); }

// A device that interrupts each request, in its handler or with the variant in a tasklet.

static void interrupted(void)
{
	for (int i = 0; i < REQUESTS; i++, think()) {
		ns began = begin("request");
		tell(link_a[1], i);
		work(600 * US);
		end(began, 0);
	}
}

static void device(void)
{
	for (;;)
		say(module, "%s %lld", variant ? "softirq" : "irq", fault(hear(link_a[0]) == BAD, 10 * MS, 10 * US));
}

static void long_irq(void) { spawn("poller", 1, 30, device), spawn("control", 0, 70, interrupted); }

// A driver that turns interrupts off, or with the variant, preemption.

static void flasher(void)
{
	for (int i = 0; i < REQUESTS; i++, think())
		say(module, "%s %lld", variant ? "preempt-off" : "irqs-off", fault(i == BAD, 12 * MS, 10 * US));
}

static void sleeper(void)
{
	for (;;) {
		ns due = now() + between(2 * MS, 4 * MS);
		sleep_until(due);
		ns woke = now();
		note(due, woke, woke - due);
		say(markers, "B|%d|request", getpid()), work(150 * US), say(markers, "E|%d", getpid());
	}
}

static void timerlat(void) { spawn("flasher", 0, 0, flasher); }
static void irqs_off(void) { spawn("control", 0, 70, sleeper), timerlat(); }

// Long jobs, under a limit that the recipe sets: RT's, or with the variant, a cgroup's.

static void cruncher(void)
{
	for (int i = 0; i < 2; i++, think()) {
		ns began = begin("job"), used = work(70 * MS);
		end(began, now() - began - used);
	}
}

static void throttled(void)
{
	pid_t pid = spawn("cruncher", 0, variant ? 0 : 50, cruncher);
	if (variant)
		say(must_open("/cgroup/limited/cgroup.procs", O_WRONLY), "%d", pid);
}

// Who measures the planted time.
enum measure { BY_TASK, BY_MODULE, BY_TIMERLAT };

static const struct scenario {
	const char *name;
	void (*start)(void);
	int variant;
	// With no slice, "why" is asked about the victim's worst stretch. With no culprit, that is the kworker.
	const char *finding, *victim, *culprit, *slice, *kind, *cause;
	enum measure measure;
	// Set where an innocent task on CPU 0 would be as much of a victim as the intended one.
	int no_logger;
} scenarios[] = {
	{"chain-pipe", chain, 0, "slow-slice", "client", "backend", "request", "running"},
	{"chain-tcp", chain, 1, "slow-slice", "client", "backend", "request", "running"},
	{"inversion", inversion, 0, "priority-inversion", "control", "backup", "request", "preempted"},
	{"inheritance", inversion, 1, "none", "control", "journal", "request", "running", .no_logger = 1},
	{"missed-period", missed_period, 0, "missed-period", "control", "backup", NULL, "preempted"},
	{"slow-wakeup", slow_wakeup, BEHIND_EQUAL, "slow-wakeup", "handler", "backup", NULL, "preempted"},
	{"idle-cpu", slow_wakeup, FREE_TO_MOVE, "idle-while-waiting", "handler", "backup", NULL, "preempted", .no_logger = 1},
	{"idle-cpu-pinned", slow_wakeup, PINNED, "slow-wakeup", "handler", "backup", NULL, "preempted", .no_logger = 1},
	{"slow-slice", slow_slice, 0, "slow-slice", "render", "render", "frame", "running"},
	{"futex", futex, 0, "lock-contention", "client", "compactor", "request", "running"},
	{"kernel-lock", kernel_lock, 0, "lock-contention", "client", "mapper", "request", "timer"},
	{"disk", disk, 0, "slow-disk", "client", "8,0", "request", "disk"},
	{"work-slow", work_item, 0, "slow-slice", "client", NULL, "request", "running", NULL, BY_MODULE},
	{"work-behind", work_item, 1, "slow-slice", "client", NULL, "request", "running", NULL, BY_MODULE},
	{"long-irq", long_irq, 0, "long-irq", "control", "planted-nic", "request", "irq", NULL, BY_MODULE},
	{"long-softirq", long_irq, 1, "long-irq", "control", "TASKLET", "request", "softirq", NULL, BY_MODULE},
	{"irqs-off", irqs_off, 0, "irqs-off", "control", "flasher", NULL, "preempted", "flasher"},
	{"rt-throttled", throttled, 0, "throttled", "cruncher", "-", "job", "idle", "throttling", .no_logger = 1},
	{"cgroup-throttled", throttled, 1, "throttled", "cruncher", "-", "job", "idle", "throttling", .no_logger = 1},
	{"timerlat-irqs-off", timerlat, 0, "irqs-off", "timerlat/0", "flasher", NULL, "preempted", "flasher", BY_TIMERLAT},
	{"timerlat-blocked", timerlat, 1, "slow-wakeup", "timerlat/0", "flasher", NULL, "preempted", NULL, BY_TIMERLAT},
};

static void print_truth(const struct scenario *s)
{
	const char *culprit = s->culprit ?: read_line(MODULE "worker");
	if (twin) {
		printf("none\t-\t-\t-\t-\t-\t-\n");
		return;
	}
	if (s->measure == BY_MODULE)
		shared->planted = atoll(read_line(MODULE "spent"));
	if (s->measure == BY_TIMERLAT) {
		shared->planted = atoll(read_line(TRACING "tracing_max_latency")) * US;
		shared->to = atoll(read_line(MODULE "ended")), shared->from = shared->to - shared->planted;
	}
	printf("%s\t%s\t%s\t", s->finding, s->victim, culprit);
	if (s->slice)
		printf("--slice %s", s->slice);
	else
		printf("--task %s --from %.9f --to %.9f", s->victim, shared->from / 1e9, shared->to / 1e9);
	printf("\t%s\t%s\t%lld\n", s->kind, s->cause ?: culprit, shared->planted);
}

int main(int argc, char **argv)
{
	const struct scenario *s = scenarios;
	while (argc < 2 || strcmp(s->name, argv[1]))
		if (++s == scenarios + sizeof scenarios / sizeof *s)
			errx(2, "usage: planted SCENARIO [twin]");
	twin = argc > 2, variant = s->variant;

	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	if (s->start == inversion && variant)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&shared->mutex, &attributes);
	sem_init(&shared->jobs, 1, 0);
	markers = must_open(TRACING "trace_marker", O_WRONLY), module = must_open("/dev/planted", O_WRONLY);
	say(must_open(MODULE "spent", O_WRONLY), "0");
	if (pipe(done) || pipe(link_a) || pipe(link_b))
		err(1, "pipe");

	// The tasks are set up before the trace starts, as in a system that has been running.
	int tracing = must_open(getenv("RECORDED") ? "/dev/null" : TRACING "tracing_on", O_WRONLY);
	become("planted", 1, 0);
	shared->start = now() + 60 * MS;
	spawn("indexer", 1, 0, indexer), spawn("encoder", 1, 0, encoder), spawn("sampler", 1, 20, sampler);
	if (!s->no_logger)
		spawn("logger", 0, 0, logger);
	s->start();
	sleep_until(shared->start - 2 * MS);
	if (s->measure == BY_TIMERLAT)
		say(must_open(TRACING "tracing_max_latency", O_WRONLY), "0");
	say(tracing, "1");
	hear(done[0]);
	say(tracing, "0");
	print_truth(s);
	for (int i = 0; i < tasks; i++)
		kill(pids[i], SIGKILL);
	while (wait(NULL) > 0)
		;
}
