// Workloads for the recordings. Build: gcc -O1 -fno-omit-frame-pointer -static -pthread load.c -o load
//   load mix MS SEED    pipelines, a lock convoy, periodic timers and file I/O
//   load names          tasks with awkward names
//   load marks N        N frames of atrace-style and free-form trace_marker writes
//   load net            TCP and UDP over loopback
//   load spin MS        burn CPU in a few nested functions
//   load inversion N    a real-time task that wakes and then waits for N rounds of a peer's file I/O
//   load deadline N     N periods of a SCHED_DEADLINE task
//   load late           a chain of three real-time tasks, whose last is held up by a hog
//   load vm N           a virtual machine of two CPUs, each of which exits N times
//   load demo           one second of a small media player, for the bundled sample
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#ifdef __x86_64__
#include <linux/kvm.h>
#endif
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static unsigned seed;
static int pipes[8][2], marker;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long sink;

__attribute__((noinline)) static void leaf(int n) { while (n--) sink += n; }
__attribute__((noinline)) static void middle(int n) { leaf(n / 2); while (n--) sink ^= n; }
__attribute__((noinline)) static void outer(int n) { middle(n); leaf(n); }

static void *worker(void *arg)
{
	static const char *role[] = {"producer", "consumer", "locker", "ticker", "filer", "mapper"};
	long id = (long)arg, k = id / 6;
	unsigned r = seed * 100 + id;
	char buf[4096] = "", name[32];
	struct stat st;

	snprintf(name, sizeof name, "%s-%ld", role[id % 6], k);
	prctl(PR_SET_NAME, name);
	for (;;) {
		int n = rand_r(&r), fd;
		switch (id % 6) {
		case 0: for (int i = n % 24; i >= 0; i--) write(pipes[k][1], buf, 256); usleep(n % 3000); break;
		case 1: poll(&(struct pollfd){pipes[k][0], POLLIN}, 1, 50); read(pipes[k][0], buf, 256); break;
		case 2: pthread_mutex_lock(&lock); outer(n % 4000); pthread_mutex_unlock(&lock); usleep(n % 4000); break;
		case 3: usleep(1000 << k); outer(500); break;
		case 4:
			fd = open(name, O_RDWR | O_CREAT, 0600);
			for (int i = n % 40; i >= 0; i--) { write(fd, buf, 64); lseek(fd, 0, SEEK_CUR); }
			fstat(fd, &st); close(fd); unlink(name); usleep(n % 3000);
			break;
		case 5: {
			char *p = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			*p = 1; munmap(p, 8192); getppid(); usleep(n % 30000);
		}
		}
	}
}

static void mark(const char *fmt, ...)
{
	char buf[2048];
	va_list ap;
	va_start(ap, fmt);
	write(marker, buf, vsnprintf(buf, sizeof buf, fmt, ap));
	va_end(ap);
}

static void *frames(void *arg)
{
	int pid = getpid(), ui = gettid() == pid;
	prctl(PR_SET_NAME, ui ? "ui" : "RenderThread");
	for (long i = 0; i < (long)arg; i++) {
		mark("B|%d|%s %ld", pid, ui ? "frame" : "draw", i);
		if (ui) mark("S|%d|fetch|%ld", pid, i);
		mark("B|%d|%s", pid, ui ? "layout" : "flush|commands"); outer(20000 + i % 7 * 30000); mark("E|%d", pid);
		mark("B|%d|wait\n", pid); usleep(i % 10 == 9 ? 20000 : 2000); mark("E");
		mark("C|%d|%s|%ld", pid, ui ? "queue depth" : "balance", ui ? i % 9 : 50 - 7 * i);
		if (ui && i) mark("F|%d|fetch|%ld", pid, i - 1);
		mark("E|%d", pid);
		usleep(4000);
	}
	return 0;
}

static void pin(int cpu)
{
	cpu_set_t set;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof set, &set);
}

static void fifo(int priority) { sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){priority}); }

static long micros(clockid_t clock)
{
	struct timespec t;
	clock_gettime(clock, &t);
	return t.tv_sec * 1000000 + t.tv_nsec / 1000;
}

static void burn(long us) { for (long end = micros(CLOCK_MONOTONIC) + us; micros(CLOCK_MONOTONIC) < end;) outer(2000); }

static void until(long us) { clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){us / 1000000, us % 1000000 * 1000}, 0); }

// spawn forks a task with a name, and returns true in it.
static int spawn(const char *name)
{
	if (fork()) return 0;
	prctl(PR_SET_NAME, name);
	return 1;
}

// demo plays 50 frames through three stages. From 600 ms a real-time hog holds the renderer's CPU, so frames run late.
static void demo(void)
{
	long t0 = micros(CLOCK_MONOTONIC) + 10000;
	int *packets = pipes[0], *pictures = pipes[1], frame;

	marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
	pipe(packets); pipe(pictures);
	if (spawn("demuxer")) {
		for (frame = 0; frame < 50; frame++) {
			if (frame == 21) mark("playback paused");
			if (frame > 20 && frame < 27) continue;
			until(t0 + frame * 20000);
			if (frame == 27) mark("playback resumed");
			burn(600);
			write(packets[1], &frame, sizeof frame);
		}
		_exit(0);
	}
	close(packets[1]);
	if (spawn("decoder")) {
		while (read(packets[0], &frame, sizeof frame) > 0) {
			mark("B|%d|decode %s", getpid(), frame % 8 ? "frame" : "keyframe");
			burn(frame % 8 ? 2500 + frame * 37 % 11 * 200 : 11000);
			mark("E|%d", getpid());
			write(pictures[1], &frame, sizeof frame);
		}
		_exit(0);
	}
	close(pictures[1]);
	if (spawn("renderer")) {
		int pid = getpid();
		pin(2);
		while (read(pictures[0], &frame, sizeof frame) > 0) {
			mark("B|%d|frame %d", pid, frame);
			mark("B|%d|scale", pid); burn(1800); mark("E|%d", pid);
			mark("B|%d|present", pid); burn(700); usleep(1000); mark("E|%d", pid);
			mark("E|%d", pid);
			mark("C|%d|frame delay ms|%ld", pid, (micros(CLOCK_MONOTONIC) - t0) / 1000 - frame * 20);
		}
		_exit(0);
	}
	if (spawn("audio-mixer")) {
		pin(1); fifo(70);
		for (int i = 0; i < 200; i++)
			if (i < 84 || i >= 108) { until(t0 + i * 5000); burn(400); }
		_exit(0);
	}
	if (spawn("cpu-hog")) {
		pin(2); until(t0 + 600000); fifo(10);
		mark("cpu-hog starts"); burn(110000); mark("cpu-hog ends");
		_exit(0);
	}
	while (wait(0) > 0);
}

// late passes 30 samples from a timer through two tasks to a third. Twice a hog of higher priority takes that one's CPU.
static void late(void)
{
	long t0 = micros(CLOCK_MONOTONIC) + 50000;
	char byte = 0;

	pipe(pipes[0]); pipe(pipes[1]);
	if (spawn("sensor")) {
		pin(0); fifo(60);
		for (int i = 0; i < 30; i++) { until(t0 + i * 10000); write(pipes[0][1], &byte, 1); }
		_exit(0);
	}
	close(pipes[0][1]);
	if (spawn("smoother")) {
		pin(0); fifo(55);
		while (read(pipes[0][0], &byte, 1) > 0) { outer(5000); write(pipes[1][1], &byte, 1); }
		_exit(0);
	}
	close(pipes[1][1]);
	if (spawn("actuator")) {
		pin(1); fifo(50);
		while (read(pipes[1][0], &byte, 1) > 0) { open("/no/such/device", O_WRONLY); outer(5000); }
		_exit(0);
	}
	if (spawn("planted-hog")) {
		pin(1); fifo(90);
		until(t0 + 75000); burn(25000);
		until(t0 + 195000); burn(60000);
		_exit(0);
	}
	while (wait(0) > 0);
}

#ifdef __x86_64__
static int machine;
static long exits;

static void *vcpu(void *number)
{
	int fd = ioctl(machine, KVM_CREATE_VCPU, number);
	struct kvm_sregs segments;
	char name[16];

	snprintf(name, sizeof name, "CPU %ld/KVM", (long)number);
	prctl(PR_SET_NAME, name);
	ioctl(fd, KVM_GET_SREGS, &segments);
	segments.cs.base = segments.cs.selector = 0;
	ioctl(fd, KVM_SET_SREGS, &segments);
	ioctl(fd, KVM_SET_REGS, &(struct kvm_regs){.rflags = 2});
	for (long i = 0; i < exits; i++) { ioctl(fd, KVM_RUN, 0); usleep(1000); }
	return 0;
}

static void vm(void)
{
	// For ever: count down from 0x4000, ask for the CPU's name, write to a port, halt.
	static const unsigned char code[] = {0xb9, 0x00, 0x40, 0xe2, 0xfe, 0x0f, 0xa2, 0xe6, 0x10, 0xf4, 0xeb, 0xf4};
	void *memory = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_t second;

	memcpy(memory, code, sizeof code);
	machine = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0);
	ioctl(machine, KVM_SET_USER_MEMORY_REGION, &(struct kvm_userspace_memory_region){.memory_size = 4096, .userspace_addr = (long)memory});
	pthread_create(&second, 0, vcpu, (void *)1);
	vcpu(0);
	pthread_join(second, 0);
}
#endif

int main(int argc, char **argv)
{
	long n = argc > 2 ? atol(argv[2]) : 0;
	pthread_t t;

	if (!strcmp(argv[1], "mix")) {
		seed = atoi(argv[3]);
		chdir("/tmp");
		for (int i = 0; i < 8; i++) pipe(pipes[i]);
		for (long i = 0; i < 24; i++) pthread_create(&t, 0, worker, (void *)i);
		poll(0, 0, n);
	} else if (!strcmp(argv[1], "names")) {
		const char *names[] = {"Web Content", "a:b:c", "dash-12-34", "x-1 [002] 3.4:", "né-ü-ß", "日本語タスク",
			" lead", "trail ", "a ==> b", "prev_pid=7", "<idle>", "<...>", "12345", "", "tab\there",
			"new\nline", "%s%n\"\\", "\xff\xfe", "(  12)", "exactly15chars!"};
		for (unsigned i = 0; i < sizeof names / sizeof *names; i++)
			if (!fork()) {
				prctl(PR_SET_NAME, names[i]);
				for (int j = 0; j < 8; j++) { outer(10000); usleep(3000); }
				_exit(0);
			}
		while (wait(0) > 0);
	} else if (!strcmp(argv[1], "marks")) {
		marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
		mark("plain text"); mark("two\nlines"); mark("héllo 世界 100%%"); mark("long %0900d", 7);
		write(open("/sys/kernel/tracing/trace_marker_raw", O_WRONLY), "\x2a\0\0\0raw\1\2\3", 10);
		pthread_create(&t, 0, frames, (void *)n);
		frames((void *)n);
		pthread_join(t, 0);
		mark("B|%d|never ended", getpid());
	} else if (!strcmp(argv[1], "net")) {
		char buf[2000] = "";
		for (int v6 = 0; v6 < 2; v6++) {
			struct sockaddr_in a4 = {AF_INET, htons(7100), {htonl(INADDR_LOOPBACK)}};
			struct sockaddr_in6 a6 = {AF_INET6, htons(7101), 0, IN6ADDR_LOOPBACK_INIT};
			struct sockaddr *a = v6 ? (void *)&a6 : (void *)&a4;
			int len = v6 ? sizeof a6 : sizeof a4, f = a->sa_family;
			int l = socket(f, SOCK_STREAM, 0), c = socket(f, SOCK_STREAM, 0), u = socket(f, SOCK_DGRAM, 0);
			setsockopt(l, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
			if (bind(l, a, len) || listen(l, 1) || connect(c, a, len) || bind(u, a, len)) return 1;
			int s = accept(l, 0, 0);
			for (int i = 0; i < 4; i++) { write(c, buf, sizeof buf); read(s, buf, sizeof buf); }
			sendto(u, buf, 100, 0, a, len); read(u, buf, 100);
			close(c); close(s); close(l); close(u);
		}
	} else if (!strcmp(argv[1], "inversion")) {
		char byte = 0;
		volatile int *stage = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		pin(1); pipe(pipes[0]);
		if (spawn("kept-waiting")) { pin(0); fifo(80); read(pipes[0][0], &byte, 1); _exit(0); }
		usleep(100000);
		if (spawn("busy-peer")) {
			pin(0); fifo(90);
			for (*stage = 1; *stage == 1;);
			while (n--) close(open("/tmp", O_RDONLY));
			_exit(0);
		}
		while (!*stage);
		write(pipes[0][1], &byte, 1);
		*stage = 2;
		while (wait(0) > 0);
	} else if (!strcmp(argv[1], "deadline")) {
		struct { unsigned size, policy; unsigned long long flags; int nice, priority; unsigned long long runtime, deadline, period; }
			attr = {sizeof attr, SCHED_DEADLINE, 0, 0, 0, 3000000, 10000000, 10000000};
		if (syscall(SYS_sched_setattr, 0, &attr, 0)) return 1;
		while (n--) { outer(10000); usleep(10000); }
	} else if (!strcmp(argv[1], "late")) {
		late();
#ifdef __x86_64__
	} else if (!strcmp(argv[1], "vm")) {
		exits = n;
		vm();
#endif
	} else if (!strcmp(argv[1], "demo")) {
		demo();
	} else if (!strcmp(argv[1], "spin")) {
		for (clock_t end = n * (CLOCKS_PER_SEC / 1000); clock() < end;) outer(100000);
	}
	return 0;
}
