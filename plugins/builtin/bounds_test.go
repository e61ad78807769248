package builtin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/markers"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/sched"
)

func TestLongNamesAreCutAndEachKeepsItsRow(t *testing.T) {
	var lines []string
	for i := range 17_000 {
		lines = append(lines, fmt.Sprintf("%d 0 5 print buf=B|5|%d%s", 2*i, i, strings.Repeat("x", 1100)), fmt.Sprintf("%d 0 5 print buf=E", 2*i+1))
	}
	rows := plugintest.Run(t, markers.Plugin(), testtext.Stream(t, lines...)).Table("Slices by name").Rows
	require.Len(t, rows, 17_000, "more than fit in memory")
	assert.Len(t, rows[1].Cells[0].Text, 1024)
}

func TestAWaitOfEndlessMovesIsExplainedWhole(t *testing.T) {
	lines := []string{"0 0 0 sched_switch prev_pid=0 next_pid=5 prev_state=0", "1 0 5 sched_wakeup pid=9 target_cpu=0"}
	for i := range 1000 {
		lines = append(lines, fmt.Sprintf("%d 0 5 sched_migrate_task pid=9 dest_cpu=%d", 2+i, (i+1)%2))
	}
	result := plugintest.Run(t, sched.Plugin(), testtext.Stream(t, append(lines, "1002 0 5 sched_switch prev_pid=5 next_pid=9 prev_state=0")...))
	holders := result.Command(sched.WhyLateCommand, plugins.Target{Point: plugins.Point{Time: 500, CPU: -1, PID: 9}}).Tables[0].Rows
	require.Len(t, holders, 2)
	assert.Equal(t, []plugins.Cell{plugins.Text("unknown"), plugins.Duration(500), plugins.Duration(501)},
		[]plugins.Cell{holders[1].Cells[0], holders[1].Cells[3], holders[0].Cells[3]})
}
