// SPDX-License-Identifier: GPL-2.0
// A kernel module that calls trace_printk() with many kinds of argument.
#include <linux/delay.h>
#include <linux/module.h>

static int seed = 1;
module_param(seed, int, 0);

static int demo_init(void)
{
	u8 mac[6] = {2, 0, 0x5e, 0x10, 0, seed}, ip[4] = {192, 0, 2, seed};
	int i;

	for (i = seed; i < seed + 10; i++) {
		trace_printk("constant text\n");
		trace_printk("int %d unsigned %u hex %#x padded [%5d] [%-5d] [%05d]\n", -i, -i, i * 255, i, i, i);
		trace_printk("char %c short %hd byte %hhu then long %ld\n", 'a' + i % 26, (short)-i, (u8)(200 + i), -1000000007L * i);
		trace_printk("int %d then u64 %llu size %zu\n", i, ~0ULL - i, sizeof(mac));
		trace_printk("string '%s' '%8s' '%.*s' width [%*d] 100%%\n", i & 1 ? "odd" : "even", "r", 3, "truncated", 6, i);
		trace_printk("symbol %ps offset %pS pointer %px\n", msleep, (char *)msleep + 4, THIS_MODULE);
		trace_printk("mac %pM ip %pI4\n", mac, ip);
		trace_printk("no newline %d", i);
		trace_puts("trace_puts text\n");
		msleep(2);
	}
	trace_dump_stack(0);
	return 0;
}
module_init(demo_init);
MODULE_LICENSE("GPL");
