// Small programs with one known cause of delay each, among innocent busy tasks.
// usage: scenes SCENE MS   (MS is the planted delay; 0 gives the twin without the fault)
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef long long ns;
#define US 1000LL
#define MS 1000000LL
static ns delay;
static int marker, every;
static const char *how;
static volatile int over;

static ns clock_of(int c) { struct timespec t; clock_gettime(c, &t); return t.tv_sec * 1000 * MS + t.tv_nsec; }
static ns now(void) { return clock_of(CLOCK_MONOTONIC); }
static struct timespec spec(ns t) { return (struct timespec){t / (1000 * MS), t % (1000 * MS)}; }
static void nap(ns d) { struct timespec t = spec(d); nanosleep(&t, 0); }
static void until(ns d) { struct timespec t = spec(d); clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, 0); }
static void churn(void) { for (volatile int i = 0; i < 1000; i++); }
static void spin(ns d) { for (ns end = now() + d; now() < end;) churn(); }
static void work(ns d) { for (ns end = clock_of(CLOCK_THREAD_CPUTIME_ID) + d; clock_of(CLOCK_THREAD_CPUTIME_ID) < end;) churn(); }
static void begin(const char *name) { dprintf(marker, "B|%d|%s", getpid(), name); }
static void end(void) { dprintf(marker, "E|%d", getpid()); }
static void put(const char *path, const char *text) { int f = open(path, O_WRONLY); if (write(f, text, strlen(text)) < 0) perror(path); close(f); }
static int is(const char *s) { return !strcmp(how, s); }
static void pin(int cpu) {
	cpu_set_t s; CPU_ZERO(&s);
	for (int i = 0; i < 8; i++) if (cpu < 0 || i == cpu) CPU_SET(i, &s);
	sched_setaffinity(0, sizeof s, &s);
}
static void be(const char *name, int cpu, int fifo) {
	prctl(PR_SET_NAME, name); pin(cpu);
	sched_setscheduler(0, fifo ? SCHED_FIFO : SCHED_OTHER, &(struct sched_param){fifo});
}
static pthread_t go(void *(*f)(void *), long arg) { pthread_t t; pthread_create(&t, 0, f, (void *)arg); return t; }
static void start(void) { nap(10 * MS); put("/sys/kernel/tracing/tracing_on", "1"); }
static void stop(void) { put("/sys/kernel/tracing/tracing_on", "0"); }
static ns planted(int i, int at) { return every || i == at ? delay : 0; }

static void *cruncher(void *a) { be("cruncher", 0, 0); while (!over) if (spin(300 * US), getenv("CALM")) nap(900 * US); return a; }
static void *chatter(void *a) {
	unsigned seed = (long)a + 9; be((long)a < 0 ? "roamer" : "logger", (long)a, 0);
	while (!over) { work((100 + rand_r(&seed) % 400) * US); nap((2000 + rand_r(&seed) % 6000) * US); }
	return a;
}

// A chain of servers: front -> middle -> back.
static int rd[4], wr[4], posted[4];
static pthread_mutex_t box = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t bell[4];
static void tx(int i) {
	if (!is("cond")) { write(wr[i], "x", 1); return; }
	pthread_mutex_lock(&box); posted[i]++; pthread_cond_signal(&bell[i]); pthread_mutex_unlock(&box);
}
static void rx(int i) {
	char c;
	if (!is("cond")) { read(rd[i], &c, 1); return; }
	pthread_mutex_lock(&box); while (!posted[i]) pthread_cond_wait(&bell[i], &box);
	posted[i]--; pthread_mutex_unlock(&box);
}
static void *middle(void *a) { be("middle", -1, 0); for (;;) { rx(0); work(200 * US); tx(1); rx(2); tx(3); } }
static void *back(void *a) {
	be("back", 1, 0);
	for (int i = 0;; i++) { rx(1); work(500 * US); ns d = planted(i, 12); if (d) is("unix") || is("cond") ? nap(d) : work(d); tx(2); }
}
static void chain(void) {
	for (int i = 0; i < 4; i++) {
		int p[2];
		if (is("unix")) socketpair(AF_UNIX, SOCK_STREAM, 0, p);
		else if (is("tcp")) {
			struct sockaddr_in a = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}; socklen_t n = sizeof a;
			int l = socket(AF_INET, SOCK_STREAM, 0); bind(l, (void *)&a, n); listen(l, 1); getsockname(l, (void *)&a, &n);
			p[1] = socket(AF_INET, SOCK_STREAM, 0); connect(p[1], (void *)&a, n); p[0] = accept(l, 0, 0);
			setsockopt(p[1], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
		} else pipe(p);
		rd[i] = p[0], wr[i] = p[1];
	}
	go(middle, 0); go(back, 0); be("front", 1, 0); start();
	for (int i = 0; i < 20; i++) { begin("request"); tx(0); rx(3); end(); nap(3 * MS); }
}

// A priority inversion; "pi" has inheritance, and "other" an ordinary holder.
static pthread_mutex_t lock;
static sem_t to_low, to_mid, held;
static void *low(void *a) {
	be("sensor", 1, is("other") ? 0 : 10);
	for (;;) { sem_wait(&to_low); pthread_mutex_lock(&lock); sem_post(&held); work(500 * US); pthread_mutex_unlock(&lock); }
}
static void *mid(void *a) { be("encoder", 1, 40); for (;;) { sem_wait(&to_mid); spin(delay); } }
static void inversion(void) {
	pthread_mutexattr_t at; pthread_mutexattr_init(&at);
	if (is("pi")) pthread_mutexattr_setprotocol(&at, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&lock, &at); go(low, 0); go(mid, 0); be("control", is("other") ? 0 : 1, 80); start();
	for (int i = 0; i < 6; i++) {
		sem_post(&to_low); sem_wait(&held);
		if (planted(i, 3)) sem_post(&to_mid);
		begin("acquire"); pthread_mutex_lock(&lock); end(); pthread_mutex_unlock(&lock);
		nap(delay + (5 + i * i) * MS);
	}
}

// Direct reads of the device HOW; the tenth goes to $SLOW if there is one.
static void disk(void) {
	void *b = aligned_alloc(4096, 4096); char *slow = getenv("SLOW");
	int f = open(how, O_RDWR | O_DIRECT), g = slow ? open(slow, O_RDWR | O_DIRECT) : f;
	be("reader", 1, 0); start();
	for (int i = 0; i < 12; i++) { begin("load"); if (pread(i == 9 ? g : f, b, 4096, i * 65536) < 0) perror("read"); end(); work(300 * US); }
}

// A periodic thread, kept off its CPU; with "overrun" its own work is too long.
static void *hog(void *a) { be("hog", 1, 90); for (;;) { sem_wait(&to_mid); nap(3 * MS); spin(delay); } }
static void periodic(int fifo) {
	ns period = 5 * MS, n; go(hog, 0); be("ticker", 1, fifo); start();
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);
	if (is("fd")) timerfd_settime(fd, 0, &(struct itimerspec){spec(period), spec(period)}, 0);
	ns next = now();
	for (int i = 0; i < 45; i++) {
		if (is("fd")) read(fd, &n, 8); else if (is("rel")) nap(period); else until(next += period);
		work(300 * US);
		if (delay && (every ? i % 10 == 9 : i == 25)) is("overrun") ? work(delay) : (void)sem_post(&to_mid);
	}
}

// A task woken at odd times, once behind another.
static void *handler(void *a) { be("handler", 1, (long)a); for (;;) { sem_wait(&to_low); work(200 * US); } }
static void wakeup(void) {
	go(handler, is("rt") ? 50 : 0); go(hog, 0); be("source", 0, 20); start();
	for (int i = 0; i < 12; i++) {
		if (planted(i, 7)) sem_post(&to_mid);
		nap(3500 * US); sem_post(&to_low); nap(planted(i, 7) + (1 + i * 7 % 11) * MS);
	}
}

static void slice(void) {
	be("render", 1, 0); start();
	for (int i = 0; i < 25; i++) {
		begin("frame"); begin("layout"); work(400 * US); end(); begin("paint"); work(600 * US);
		if (planted(i, 14)) is("sleep") ? nap(delay) : work(delay);
		end(); end(); nap((1 + i % 3) * MS);
	}
}

// Workers on one mutex ("short", "barge"), or with one each in the twin; "long" holds it once.
static pthread_mutex_t own[4];
static void *worker(void *a) {
	long id = (long)a; char name[16]; sprintf(name, "worker%ld", id); be(name, id % sysconf(_SC_NPROCESSORS_ONLN), 0); nap(15 * MS);
	pthread_mutex_t *m = &own[delay ? 0 : id];
	for (int i = 0; i < 30; i++) {
		pthread_mutex_lock(m);
		if (is("long")) id == 1 && i == 10 ? nap(delay) : work(20 * US); else is("short") ? nap(700 * US) : work(700 * US);
		pthread_mutex_unlock(m);
		if (!is("barge")) nap((is("long") ? 1000 + i * 377 % 2000 : 200) * US);
	}
	return a;
}
static void futex(void) { pthread_t t[3]; for (int i = 0; i < 3; i++) t[i] = go(worker, i + 1); start(); for (int i = 0; i < 3; i++) pthread_join(t[i], 0); }

// A file's lock, held through one long write.
static void *writer(void *a) {
	be("bulk", 0, 0); size_t n = delay ? 24 << 20 : 4096; char *b = calloc(n, 1); int f = open("/dev/shm/f", O_WRONLY | O_CREAT, 0600);
	sem_wait(&to_low); write(f, b, n); return a;
}
static void klock(void) {
	pthread_t t = go(writer, 0); be("appender", 1, 0); int f = open("/dev/shm/f", O_WRONLY | O_CREAT, 0600); start();
	for (int i = 0; i < 15; i++) { if (i == 5) sem_post(&to_low); nap((2 + i % 4) * MS); write(f, "x", 1); }
	pthread_join(t, 0); unlink("/dev/shm/f");
}

static void spawn(void) {
	be("make", -1, 0); start();
	for (int i = 0; i < 8; i++) {
		char ms[24]; sprintf(ms, "%lld", planted(i, 5) / MS); begin("job");
		if (!fork()) execlp("scenes", "scenes", "child", ms, NULL);
		wait(0); end();
	}
}

// Writing stat_refresh waits for a work item on every CPU.
static void item(void) {
	go(hog, 0); be("flusher", 0, 0); start();
	for (int i = 0; i < 12; i++) {
		if (planted(i, 7)) sem_post(&to_mid);
		nap((3500 + i * 911 % 3000) * US); begin("flush"); put("/proc/sys/vm/stat_refresh", "1"); end();
	}
}

static void *rival(void *a) { be("rival", 1, 0); while (!over) churn(); return a; }
static void throttle(void) {
	if (!is("alone")) go(rival, 0);
	nap(2 * MS);
	if (!fork()) {
		be("limited", 1, is("rt") ? 30 : 0);
		if (!is("rt")) put("/sys/fs/cgroup/box/cgroup.procs", "0");
		start(); spin(300 * MS); _exit(0);
	}
	wait(0);
}

// Two tasks share CPU 1 while CPU 0, which both have used, idles.
static void *packed(void *a) { be(a ? "left" : "right", 0, 0); nap(14 * MS); work(MS); pin(delay || a ? 1 : 0); work(60 * MS); return a; }
static void idle(void) { pthread_t a = go(packed, 0), b = go(packed, 1); start(); pthread_join(a, 0); pthread_join(b, 0); }

int main(int argc, char **argv) {
	char *scene = argv[1], *dash = strchr(scene, '-');
	how = dash ? (*dash = 0, dash + 1) : ""; delay = atoi(argv[2]) * MS; every = !!getenv("EVERY");
	if (!strcmp(scene, "child")) return work(delay + MS), 0;
	marker = open(getenv("QUIET") ? "/dev/null" : "/sys/kernel/tracing/trace_marker", O_WRONLY);
	if (strcmp(scene, "idle")) { go(cruncher, 0); go(chatter, -1); go(chatter, 1); }
	if (!strcmp(scene, "chain")) chain();
	if (!strcmp(scene, "inversion")) inversion();
	if (!strcmp(scene, "disk")) disk();
	if (!strcmp(scene, "periodic")) periodic(60);
	if (!strcmp(scene, "fair")) periodic(0);
	if (!strcmp(scene, "wakeup")) wakeup();
	if (!strcmp(scene, "slice")) slice();
	if (!strcmp(scene, "futex")) futex();
	if (!strcmp(scene, "klock")) klock();
	if (!strcmp(scene, "spawn")) spawn();
	if (!strcmp(scene, "item")) item();
	if (!strcmp(scene, "throttle")) throttle();
	if (!strcmp(scene, "idle")) idle();
	stop();
}
