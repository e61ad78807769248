package ftracetext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The texts here are synthetic: each is written after the printf formats in its tool's source.

func allFields(rows []stream.Row) (all []string) {
	for _, row := range rows {
		all = append(all, fieldsOf(row))
	}
	return all
}

func passing(t *testing.T, rows []stream.Row, expression string) (count int) {
	t.Helper()
	filter, err := model.ParseFilter(expression)
	require.NoError(t, err)
	for _, row := range rows {
		if filter.Bind("top", row.CPU, row.Type).Passes(&row.Event, "") {
			count++
		}
	}
	return count
}

func bodies(texts ...string) string { return lead + strings.Join(texts, "\n"+lead) + "\n" }

func TestSyntheticBareHexadecimal(t *testing.T) {
	rows, _ := readText(t, bodies("kmalloc: call_site=f+0x1/0x2 ptr=0000000012345678 bytes_req=64",
		"foo: addr=00000010 id=10 cpu=010 bus=b1 at=g+0x1/0x2", "foo: addr=0000001a id=1f cpu=011 bus=b2"))
	assert.Equal(t, 3, passing(t, rows, "ptr == 0x12345678 || addr == 16 || addr == 26"))
	assert.Equal(t, 2, passing(t, rows, "call_site == f || at == g"))
	assert.Equal(t, "foo addr=0x10 id=0x10 cpu=10 bus=b1 at=g+0x1/0x2", fieldsOf(rows[1]))
	assert.Equal(t, 1, passing(t, rows, "id == 1f"))
}

func TestSyntheticFieldsHaveTheKernelsNames(t *testing.T) {
	for body, want := range map[string]string{
		"block_rq_issue: 8,16 W 65536 () 2048 + 128 [dd]":                    "block:block_rq_issue dev=8388624 rwbs=W bytes=65536 cmd= sector=2048 nr_sector=128 comm=dd",
		"workqueue_execute_end: work struct c0ffee00":                        "workqueue:workqueue_execute_end work=0xc0ffee00",
		"contention_begin: 00000000deadbeef (flags=SPIN|MUTEX)":              "lock:contention_begin lock_addr=0xdeadbeef flags=33",
		"contention_end: (____ptrval____) (ret=-4)":                          "lock:contention_end ret=-4",
		"hrtimer_start: hrtimer=00000010 function=f expires=5 softexpires=4": "timer:hrtimer_start hrtimer=0x10 function=f expires=5 softexpires=4",
		"sched_process_fork: comm=7 pid=1 child_comm=b child_pid=2 new=1":    "sched:sched_process_fork parent_comm=7 parent_pid=1 child_comm=b child_pid=2 new=1",
		"net_dev_queue: dev=lo queue=1 skbaddr=00000020 len=74":              "net:net_dev_queue name=lo queue=1 skbaddr=0x20 len=74",
		"sched_blocked_reason: pid=4 iowait=1 caller=msleep+0x18/0x24":       "sched:sched_blocked_reason pid=4 io_wait=1 caller=msleep+0x18/0x24",
		"300:120:R   + [001]     400:  9:S servo":                            "ftrace:wakeup prev_pid=300 prev_prio=120 prev_state=0 next_cpu=1 next_pid=400 next_prio=9 next_state=1 next_comm=servo",
		"300:120:D ==> [001]     400:  9:R servo":                            "ftrace:context_switch prev_pid=300 prev_prio=120 prev_state=2 next_cpu=1 next_pid=400 next_prio=9 next_state=0 next_comm=servo",
		"preempt(rq=0xff00, n=-1) <-ttwu":                                    "ftrace:function ip=preempt args={65280,18446744073709551615} parent_ip=ttwu",
		"function: f <-- g (a=1, 0x2)":                                       "ftrace:function ip=f parent_ip=g args={1,2}",
		"rcu_read_lock() <-vfs_read":                                         "ftrace:function ip=rcu_read_lock args={} parent_ip=vfs_read",
		"sys_close(regs=0x10) <-do_syscall_64":                               "ftrace:function ip=sys_close args={16} parent_ip=do_syscall_64",
		"load [kvm_intel] <-arch_load [kvm]":                                 "ftrace:function ip=load [kvm_intel] parent_ip=arch_load [kvm]",
		"vfs_read <ffffffff81234567> <-ksys <ffffffff81234599>":              "ftrace:function ip=0xffffffff81234567 parent_ip=0xffffffff81234599",
		"tracing_mark_write: C|40|H:pending 3":                               "ftrace:print ip=tracing_mark_write buf=C|40|H:pending 3\n",
	} {
		rows, _ := readText(t, bodies(body))
		assert.Equal(t, []string{want}, allFields(rows))
	}
}

func TestSyntheticFieldsOfOtherKernelsAndPlugins(t *testing.T) {
	rows, _ := readText(t, bodies("hrtimer_expire_entry: hrtimer=0x10 now=6 function=hrtimer_wakeup/0x0",
		"workqueue_queue_work: work struct=0x10 function=f workqueue=events req_cpu=256 cpu=4294967295"))
	assert.Equal(t, 2, passing(t, rows, "function == hrtimer_wakeup || fields.cpu == 4294967295"))
}

func TestSyntheticRawReportSaysWhatItLacks(t *testing.T) {
	rows, _ := readText(t, bodies("rcu_utilization: s=End RCU core", "sys_enter: id=262 args=ARRAY[9c, ff]",
		"hrtimer_expire_entry: hrtimer=0x10 now=6 function=0xffffffff90199f90", "sys_enter_futex: op=FUTEX_WAKE uaddr=0x10"))
	assert.Equal(t, 2, passing(t, rows, `s == "End RCU core" || function == 0xffffffff90199f90`))
	for expression, answered := range map[string]bool{"args == 1": false, "function == f": false, "op == 1": false, "function > 1 || id == 1": true} {
		filter, err := model.ParseFilter(expression)
		require.NoError(t, err)
		assert.Equal(t, answered, filter.Unanswered(rows[0].Stream.Types) == "", expression)
	}
}

func TestSyntheticStatesInEveryDialect(t *testing.T) {
	const (
		kernel = "sched_switch: prev_comm=a prev_pid=1 prev_prio=1 prev_state=%s ==> next_comm=b next_pid=2 next_prio=1"
		raw    = "sched_switch: prev_comm=a prev_pid=1 prev_prio=1 prev_state=%s next_comm=b next_pid=2 next_prio=1"
		plugin = "sched_switch: a:1 [1] %s ==> b:2 [1]"
	)
	for _, c := range []struct{ layout, states, want string }{
		{kernel, "R R+ D I Z D|K x", "0 R,256 R+,2 D,128 I,32 Z,130 D|K,64 x"},
		{raw, "0 256 128 64 16", "0 R,256 R+,128 I,64 P,16 X"},
		{raw, "1 64", "1 S,64 x"},
		{raw, "130 2048 64", "130 D|K,2048 R+,64 x"},
		{plugin, "S W Z x", "1 S,128 I,16 X,64 P"},
		{plugin, "D|W x", "130 D|K,64 x"},
		{plugin, "I Z P", "128 I,32 Z,64 P"},
	} {
		var lines, got []string
		for state := range strings.FieldsSeq(c.states) {
			lines = append(lines, fmt.Sprintf(c.layout, state))
		}
		rows, _ := readText(t, bodies(lines...))
		for _, row := range rows {
			got = append(got, valueAndName(row, "prev_state"))
		}
		assert.Equal(t, c.want, strings.Join(got, ","))
	}
}

func TestSyntheticCurrentTraceCmd(t *testing.T) {
	const head = "              sh-106   [001] ..... 14.000000: "
	rows, notes := readText(t, "cpus=2\nCPU:1 [SUBBUFFER START]\n"+
		"              sh-105   [001]-0x25     3.421225: softirq_entry:         vec=3\n"+
		"      sh-105     1-0x1     3.421226: softirq_exit:          vec=3\n"+
		head+"fgraph_retaddr_entry:              |  outer(fd=3) /* <-caller */ {\n"+
		head+"funcgraph_entry:        2.000 us   |    leaf(); (1) (ret=-22)\n"+
		strings.Replace(head, "14.0", "15.0", 1)+"funcgraph_exit:       + 10.000 us  |  } (ret=0x1)\n")
	assert.Empty(t, notes)
	assert.Equal(t, []string{
		"irq:softirq_entry vec=3", "irq:softirq_exit vec=3",
		"ftrace:fgraph_retaddr_entry func=outer depth=0 retaddr=caller args={3}", "ftrace:funcgraph_entry func=leaf depth=1",
		"ftrace:funcgraph_exit func=leaf depth=1 calltime=14000000000 rettime=14000002000 retval=18446744073709551594",
		"ftrace:funcgraph_exit func=outer depth=0 calltime=14999990000 rettime=15000000000 retval=1",
	}, allFields(rows))
	assert.Equal(t, "3 NET_RX", valueAndName(rows[0], "vec"))
}

func TestSyntheticGraphWithReturnAddressesOrAThreshold(t *testing.T) {
	rows, _ := readText(t, " 0)   1.000 us    |  leaf(); /* <-f+0x1/0x2 ret=0x5 */\n 0)   1.000 us    |  old(); /* = 0x6 */\n")
	assert.Equal(t, []string{
		"ftrace:fgraph_retaddr_entry func=leaf depth=0 retaddr=f+0x1/0x2", "ftrace:funcgraph_exit func=leaf depth=0 calltime=0 rettime=1000 retval=5",
		"ftrace:funcgraph_entry func=old depth=0", "ftrace:funcgraph_exit func=old depth=0 calltime=1000 rettime=2000 retval=6",
	}, allFields(rows))

	rows, _ = readText(t, " 0)   2.000 us    |  } /* read */\n 0)   3.000 us    |    } /* write */\n 0)   7.000 us    |  } /* fsync */\n")
	assert.Equal(t, []string{
		"ftrace:funcgraph_exit func=read depth=0 calltime=0 rettime=2000", "ftrace:funcgraph_exit func=write depth=1 calltime=2000 rettime=5000",
		"ftrace:funcgraph_exit func=fsync depth=0 calltime=2000 rettime=9000",
	}, allFields(rows))
}

func TestSyntheticSystrace(t *testing.T) {
	const element = "<script class=\"trace-data\" type=\"application/text\">\n%s  </script>\n"
	rows, notes := readText(t, "<html>\n"+
		fmt.Sprintf(element, "PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\nsystem 10 1 1 1 0 0 S pump [pump]\n"+
			"USER PID TID CMD\nsystem 10 11 the worker\nsystem 10 12 stale\n")+
		fmt.Sprintf(element, "# tracer: nop\n"+
			"           <...>-11    (-----) [000] d..2 9000.000100: 0: a\n"+
			"           valve-12    (   20) [000] d..2 9000.000200: 0: b\n"+
			"     dummy-0000  [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0\n")+
		fmt.Sprintf(element, "{\"traceEvents\": []}\n"))
	assert.Empty(t, notes)
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprintf("%s %d", row.Comm, row.Stream.Tasks.Process(row.PID, row.Time)))
	}
	assert.Equal(t, []string{"the worker 10", "valve 20"}, got)
}

func TestSyntheticMail(t *testing.T) {
	before, after, _ := strings.Cut(switched, " next_pid")
	rows, notes := readText(t, "> > "+before+"\n> > next_pid"+after+">\n> "+strings.Replace(onCPU2, "bash", "pump", 1))
	assert.Empty(t, notes)
	require.Len(t, rows, 2)
	assert.Equal(t, "pump 1234", rows[1].Comm+" "+rows[0].Field("next_pid").String())
}

func TestSyntheticStacks(t *testing.T) {
	rows, _ := readText(t, lead+"<stack trace>\n => [FTRACE TRAMPOLINE]\n => read+0x1/0x2 [ext4]\n => f <ffffffff81000010>\n => 0xffffffffc0000000\n"+
		lead+"<user stack trace>\n =>  <00007f0000000010>\n => /bin/sh[+0x1c2] <000055c46b17fa01>\n => ??\n"+
		lead+"kernel_stack: <stack trace >\n=> g (ffffffff81000020)\n")
	assert.Equal(t, [][]model.Frame{
		{
			{Function: "read", Module: "[ext4]", Kernel: true, Caller: true}, {Function: "f", Address: 0xffffffff81000010, Kernel: true, Caller: true},
			{Address: 0xffffffffc0000000, Kernel: true, Caller: true},
		},
		{{Address: 0x7f0000000010}, {Address: 0x55c46b17fa01, Module: "/bin/sh", Offset: 0x1c2, Caller: true}},
		{{Function: "g", Address: 0xffffffff81000020, Kernel: true, Caller: true}},
	}, [][]model.Frame{rows[0].AppendStack(nil), rows[1].AppendStack(nil), rows[2].AppendStack(nil)})
}

func TestSyntheticPerfScript(t *testing.T) {
	rows, notes := readText(t, `# ========
# perf version : 6.1
         swapper     0 [000]     0.000000: PERF_RECORD_MMAP -1/0: [0x1000(0x10) @ 0]: x [kernel.kallsyms]_text
     Web Content  70/71 [000]    20.000100:     250000 cycles/period=1/u:      55d0c8 draw(int) const+0x1c (/usr/lib/a b.so (deleted))
             :-1    -1 [000]    20.000900: sched:sched_switch: tool:71 [120] X ==> shell:70 [120]
           shell    70 [000]    20.001000: irq:softirq_entry: vec=1 [action=TIMER] ffffffff81000010 __do_softirq ([kernel.kallsyms])
shell    70 [000]    20.002000:          1 cpu-clock: 
	ffffffffc0000010 nft_do_chain+0x1 (/lib/modules/6.1/nf-tables.ko.xz)
	            1c2a inner+0x2 (inlined)
	            1c2a outer+0x2 (/bin/sh)
  main.c:12
	    7f0000000010 [unknown] ([unknown])

           shell    70 [000]    20.003000: PERF_RECORD_LOST lost 54
           shell    70 [000]    20.004000:          1 page-faults:     7f0000001000 ffffffff81000010 clear+0x1 ([kernel.kallsyms])
           shell    70 [000] 18446744069.414584:    5000 offcpu-time: 
`)
	assert.Empty(t, notes)
	assert.Equal(t, []string{
		"perf:cycles:u period=250000 tgid=70 ip=0x55d0c8 location=draw(int) const+0x1c",
		"sched:sched_switch prev_comm=tool prev_pid=71 prev_prio=120 prev_state=16 next_comm=shell next_pid=70 next_prio=120",
		"irq:softirq_entry vec=1",
		"perf:cpu-clock period=1 ip=0xffffffffc0000010 location=nft_do_chain+0x1 stack=nft_do_chain+0x1\ninner+0x2\nouter+0x2\n0x7f0000000010",
		"ftrace:lost_events count=54", "perf:offcpu-time period=5000 total=1", "perf:page-faults period=1 ip=0xffffffff81000010 location=clear+0x1",
	}, allFields(rows))
	assert.Equal(t, "Web Content 71 70 -1", fmt.Sprint(rows[0].Comm, " ", rows[0].PID, rows[0].Stream.Tasks.Process(71, 0), rows[1].PID))
	assert.Equal(t, []model.Frame{{Address: 0x55d0c8, Function: "draw(int) const", Module: "/usr/lib/a b.so (deleted)"}}, rows[0].AppendStack(nil))
	assert.Equal(t, []model.Frame{
		{Address: 0xffffffffc0000010, Function: "nft_do_chain", Module: "[nf_tables]", Kernel: true},
		{Offset: 0x1c2a, Function: "inner"}, {Offset: 0x1c2a, Function: "outer", Module: "/bin/sh"}, {Address: 0x7f0000000010, Caller: true},
	}, rows[3].AppendStack(nil))
}

func TestSyntheticPerfScriptWithOtherColumns(t *testing.T) {
	const chain = "\n\t           1c0d7 inner+0x117 (/bin/app)\n\t           1a34f outer+0x7f (/bin/app)\n\n"
	for sample, want := range map[string]string{
		"web 2   110 [001] U     2026-12-25 14:24:52.359284    12.000001:    2004008 cycles: " + chain: "12000001000 110 cycles period=2004008 2",
		"web 2   110    12.000001:    2004008 " + chain:                                                "12000001000 110 sample period=2004008 2",
		"web 2 109/110 [001] 12.000001: " + chain:                                                      "12000001000 110 sample tgid=109 2",
		"web    12.000001: cycles: " + chain:                                                           "12000001000 -1 cycles location=inner+0x117 2",
		"web 2 19983 cycles: " + chain:                                                                 "1 19983 cycles location=inner+0x117 2",
		"dd   110    2004008 cycles:u: " + chain:                                                       "1 110 cycles:u period=2004008 2",
		"              dd   110    12.000001:      7fca2d6950d7 inner (/bin/app)\n":                    "12000001000 110 sample ip=0x7fca2d6950d7 1",
	} {
		rows, notes := readText(t, sample+sample)
		require.Len(t, rows, 2, sample)
		last := rows[1]
		assert.Equal(t, want, fmt.Sprintf("%d %d %s %s %d", last.Time, last.PID, last.Type.Name, strings.Fields(last.Text())[0], len(last.AppendStack(nil))), sample)
		assert.Equal(t, rows[0].Text(), last.Text())
		assert.Equal(t, last.Time == 1, len(notes) > 0, "only a lack of times has a note: %v", notes)
	}
	for _, other := range []string{"chapter 12 notes:\n  12 apples\n", "worker 7 1.5: \nstarted\n", "backtrace:\n\t           1c0d7 inner\n"} {
		_, err := ftracetext.Read(t.Context(), strings.NewReader(other))
		assert.ErrorIs(t, err, ftracetext.ErrNoEvents, other)
	}
}

func TestSyntheticAddressesPortsAndPageFrames(t *testing.T) {
	rows, _ := readText(t, bodies(
		"mm_page_alloc: page=0000000000000000 pfn=0x0 order=9 migratetype=1 gfp_flags=GFP_TRANSHUGE",
		"tcp_probe: family=AF_INET6 src=[2001:db8::1]:443 dest=[::ffff:10.0.0.1]:52218 mark=0x0 data_len=0 snd_nxt=0x1 snd_una=0x1 "+
			"snd_cwnd=10 ssthresh=7 snd_wnd=1 srtt=2 rcv_wnd=3 sock_cookie=1",
		"neigh_create: family 2 dev lo entries 1 primary_key4 10.1.2.3 primary_key6 :: created 1 gc_exempt 0"))
	assert.Contains(t, fieldsOf(rows[0]), "18446744073709551615", "the kernel prints a failure's -1 as 0")
	assert.Equal(t, 1, passing(t, rows, "sport == 443 && dport == 52218"))
	assert.Contains(t, fieldsOf(rows[2]), "{10,1,2,3}")
}
