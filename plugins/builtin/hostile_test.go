package builtin_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/stream"
)

// oddEvents have a # for each number.
var oddEvents = []string{
	"sched_switch prev_pid=# next_pid=# prev_state=# prev_prio=# next_prio=#", "sched_wakeup pid=# target_cpu=#", "sched_waking pid=#",
	"sched_migrate_task pid=# dest_cpu=#", "irq_handler_entry irq=# name=#", "irq_handler_exit irq=#", "softirq_entry vec=#", "softirq_exit vec=#",
	"sys_enter id=# args={#,#}", "sys_exit id=# ret=#", "sys_enter_read __syscall_nr=#", "sys_exit_read ret=#",
	"funcgraph_entry func=# depth=#", "funcgraph_exit func=# depth=# calltime=# rettime=#",
	"lttng_ust_cyg_profile:func_entry addr=#", "lttng_ust_cyg_profile:func_exit addr=#",
	"cpu_idle state=# cpu_id=#", "cpu_frequency state=# cpu_id=#", "kvm_entry vcpu_id=#", "kvm_exit exit_reason=#",
	"print buf=B|#|#", "print buf=E|#|#", "print buf=S|#|a|#", "print buf=F|#|a|#", "print buf=C|#|c|#", "print buf=N|#|#|#",
	"kernel_stack => f#", "timerlat context=# timer_latency=#", "osnoise noise=# max_sample=#", "lost",
}

var oddNumbers = []int64{0, 1, 2, 3, 1, 2, -1, -2, 1023, 1024, 65535, 65536, math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64, math.MinInt64}

// oddLines turns any bytes into events whose numbers and times are the awkward ones.
func oddLines(recipe []byte) (lines []string) {
	pick := func(n int) (choice int) {
		if len(recipe) > 0 {
			choice, recipe = int(recipe[0])%n, recipe[1:]
		}
		return choice
	}
	number := func() int64 { return oddNumbers[pick(len(oddNumbers))] }
	now := model.Time(number())
	for len(recipe) > 0 {
		if now += model.Time(pick(3)); pick(32) == 1 {
			now = model.Time(number() >> pick(3))
		}
		text := oddEvents[pick(len(oddEvents))]
		for strings.Contains(text, "#") {
			text = strings.Replace(text, "#", strconv.FormatInt(number(), 10), 1)
		}
		lines = append(lines, fmt.Sprintf("%d %d %d %s", now, []int{-1, 0, 1, 65535}[pick(4)], int32(number()), text))
	}
	return lines
}

func FuzzOddEvents(f *testing.F) {
	random := rand.NewChaCha8([32]byte{1})
	for range 20 {
		recipe := make([]byte, 2000)
		_, _ = random.Read(recipe) // It never fails.
		f.Add(recipe)
	}
	f.Fuzz(func(t *testing.T, recipe []byte) {
		view := stream.NewView([]*stream.Stream{testtext.Stream(t, oddLines(recipe)...)}, stream.Options{})
		require.NoError(t, view.Index(t.Context()))
		results, err := engine.RunAll(t.Context(), view, builtin.All(), nil)
		require.NoError(t, err)
		rows, decor := view.Rows(0, 1000), results.Decor()
		for i := range rows {
			if decor != nil {
				decor.Decorate(&rows[i])
			}
		}
		for _, r := range results {
			askEverything(t, r, rows[:min(len(rows), 3)])
		}
		require.Empty(t, results.Faults())
	})
}

func askEverything(t *testing.T, r *engine.Result, rows []stream.Row) {
	for _, offer := range r.Tables {
		table, err := offer.Build(t.Context())
		require.NoError(t, err)
		if len(table.Rows) > 0 && table.Rows[0].Open != nil {
			_, err := table.Rows[0].Open(t.Context())
			require.NoError(t, err)
		}
	}
	for _, command := range r.Commands {
		for _, row := range rows {
			_, err := command.Run(t.Context(), plugins.Target{Point: plugins.Point{Time: row.Time, CPU: row.CPU, PID: row.PID}, Event: &row})
			require.NoError(t, err)
		}
	}
	for _, lane := range r.Lanes {
		for span := range lane.Over(model.AllTime()) {
			require.LessOrEqual(t, span.Start, span.End, lane.Key())
		}
	}
}
