// SPDX-License-Identifier: GPL-2.0
// The faults of planted.c that only the kernel can commit. For a throwaway guest.
// Write "COMMAND NANOSECONDS" to /dev/planted. The parameters tell of the longest so far.
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

// An ISA line that QEMU's PC leaves free.
#define LINE 5

static unsigned long long spent, ended;
static char worker[TASK_COMM_LEN];
module_param(spent, ullong, 0644);
module_param(ended, ullong, 0644);
module_param_string(worker, worker, sizeof(worker), 0444);

// Uses the CPU for a time. Where it may be preempted, a jump of the clock is another task's time.
static void spin(u64 ns, bool preemptible)
{
	u64 used = 0, last = ktime_get_mono_fast_ns();

	while (used < ns) {
		u64 now;
		int i;

		for (i = 0; i < 500; i++)
			barrier();
		cpu_relax();
		if (preemptible)
			cond_resched();
		now = ktime_get_mono_fast_ns();
		if (!preemptible || now - last < 100 * NSEC_PER_USEC)
			used += now - last;
		last = now;
	}
	if (used > spent) {
		spent = used;
		ended = last;
		strscpy(worker, current->comm, sizeof(worker));
	}
}

static u64 irq_ns, tasklet_ns, compact_ns, lookup_ns;

static void planted_tasklet(struct tasklet_struct *unused) { spin(tasklet_ns, false); }
static DECLARE_TASKLET(tasklet, planted_tasklet);

static irqreturn_t planted_interrupt(int irq, void *unused)
{
	spin(irq_ns, false);
	if (tasklet_ns)
		tasklet_schedule(&tasklet);
	return IRQ_HANDLED;
}

static void interrupt(u64 hard, u64 soft)
{
	struct irq_data *line = irq_get_irq_data(LINE);
	unsigned long flags;

	irq_ns = hard;
	tasklet_ns = soft;
	local_irq_save(flags);
	line->chip->irq_retrigger(line);
	local_irq_restore(flags);
}

static void compact_work(struct work_struct *unused) { spin(compact_ns, true); }
static void lookup_work(struct work_struct *unused) { spin(lookup_ns, true); }
static DECLARE_WORK(compact, compact_work);
static DECLARE_WORK(lookup, lookup_work);

static ssize_t planted_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	char line[48] = "", command[16];
	u64 ns;

	if (size >= sizeof(line) || copy_from_user(line, from, size) || sscanf(line, "%15s %llu", command, &ns) != 2)
		return -EINVAL;
	if (!strcmp(command, "irq")) {
		interrupt(ns, 0);
	} else if (!strcmp(command, "softirq")) {
		interrupt(0, ns);
	} else if (!strcmp(command, "irqs-off")) {
		local_irq_disable();
		spin(ns, false);
		local_irq_enable();
	} else if (!strcmp(command, "preempt-off")) {
		preempt_disable();
		spin(ns, false);
		preempt_enable();
	} else if (!strcmp(command, "mmap-lock")) {
		down_write(&current->mm->mmap_lock);
		usleep_range(ns / 1000, ns / 1000 + 1);
		up_write(&current->mm->mmap_lock);
	} else if (!strcmp(command, "compact")) {
		compact_ns = ns;
		schedule_work_on(0, &compact);
	} else if (!strcmp(command, "lookup")) {
		lookup_ns = ns;
		schedule_work_on(0, &lookup);
		flush_work(&lookup);
	} else {
		return -EINVAL;
	}
	return size;
}

static const struct file_operations operations = { .owner = THIS_MODULE, .write = planted_write };
static struct miscdevice device = { .minor = MISC_DYNAMIC_MINOR, .name = "planted", .fops = &operations };

static int __init planted_init(void)
{
	return request_irq(LINE, planted_interrupt, IRQF_NO_THREAD, "planted-nic", NULL) ?: misc_register(&device);
}
module_init(planted_init);
MODULE_LICENSE("GPL");
