package engine_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// hooks has a way to get a function called from each kind that a plugin has.
var hooks = map[string]func(s plugins.Stream, f func()){
	"attach":  func(_ plugins.Stream, f func()) { f() },
	"handler": func(s plugins.Stream, f func()) { s.On("mark", func(*plugins.Event) { f() }) },
	"loss":    func(s plugins.Stream, f func()) { s.OnLoss(func(plugins.Loss) { f() }) },
	"end":     func(s plugins.Stream, f func()) { s.OnEnd(func(context.Context, model.Time) { f() }) },
	"decorator": func(s plugins.Stream, f func()) {
		s.Decorate("mark", func(*plugins.Event) (none plugins.Decoration) { f(); return none })
	},
	"derived": func(s plugins.Stream, f func()) {
		s.Derive("mark", "x", func(*plugins.Event) (none model.Value) { f(); return none })
	},
	"table": func(s plugins.Stream, f func()) {
		s.Table("t", func(context.Context) (none plugins.Table, _ error) { f(); return none, nil })
	},
	"command": func(s plugins.Stream, f func()) {
		s.Command("c", func(context.Context, plugins.Target) (none plugins.Answer, _ error) { f(); return none, nil })
	},
	"row": func(s plugins.Stream, f func()) {
		row := plugins.Row{Open: func(context.Context) (none plugins.Answer, _ error) { f(); return none, nil }}
		s.Table("t", func(context.Context) (plugins.Table, error) { return plugins.Table{Rows: []plugins.Row{row}}, nil })
	},
	"replay": func(s plugins.Stream, f func()) {
		s.OnEnd(func(ctx context.Context, _ model.Time) {
			_ = s.Replay(ctx, model.AllTime(), nil, "mark", func(*plugins.Event) { f() })
		})
	},
}

// faultBeside runs a plugin between two that must keep working, calls all its
// functions twice, and returns why it was switched off.
func faultBeside(t *testing.T, culprit *plugins.Plugin) error {
	t.Helper()
	lossy := testtrace.Stream("top", []testtrace.Event{{Time: 1, Type: testtrace.Mark}, {Time: 2, Type: testtrace.Loss}, {Time: 3, Type: testtrace.Mark}})
	job := jobOn(t, 0, []*stream.Stream{lossy}, witness(true), culprit, witness(false))
	job.Timeout = time.Minute
	results := finish(t, job)
	result, row := results[1], job.View.Rows(0, 1)[0]
	check := func(err error) { assert.Equal(t, result.Err(), err) }
	for range 2 {
		assert.Equal(t, []string{"seen", "seen"}, results.Decor().Decorate(&row).Notes)
		for _, offer := range result.Tables {
			table, err := offer.Build(t.Context())
			if len(table.Rows) > 0 {
				_, err = table.Rows[0].Open(t.Context())
			}
			check(err)
		}
		for _, command := range result.Commands {
			_, err := command.Run(t.Context(), plugins.Target{})
			check(err)
		}
	}
	require.Equal(t, engine.Results{results[0], results[2]}, results.Working(lossy))
	assert.Equal(t, []int{2, 2}, []int{results[0].Lanes[0].Len(), results[2].Lanes[0].Len()})
	require.Len(t, results.Faults(), 1)
	assert.ErrorContains(t, results.Faults()[0], "plugin culprit is switched off: ")
	return result.Err()
}

func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d: ", file, line)
}

func TestAPanicNamesThePluginsLine(t *testing.T) {
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		for name, hook := range hooks {
			var sites []string
			err := faultBeside(t, plugin("culprit", trusted, func(s plugins.Stream) {
				hook(s, func() { sites = append(sites, here()); panic("on purpose") })
			}))
			require.Len(t, sites, 1, "%s is not called again", name)
			assert.EqualError(t, err, sites[0]+"on purpose", name)
		}
	})
}

func TestAPanicInALibraryNamesTheLineThatCalledIt(t *testing.T) {
	var (
		site    string
		nothing *plugins.Event
		below   = -1
	)
	for name, misuse := range map[string]func(){
		"runtime":  func() { site = here(); t.Log(nothing.Time) },
		"strings":  func() { site = here(); t.Log(strings.Repeat("x", below)) },
		"generic":  func() { site = here(); t.Log(slices.Max([]model.Time{})) },
		"sync":     func() { site = here(); new(sync.WaitGroup).Done() },
		"tracefin": func() { site = here(); plugins.NewField("x").Int(nothing) },
	} {
		err := faultBeside(t, plugin("culprit", false, func(s plugins.Stream) { hooks["handler"](s, misuse) }))
		assert.ErrorContains(t, err, site, name)
	}
}

func TestAPluginCanFailItself(t *testing.T) {
	cause := errors.New("no good")
	trustedOrNot(t, func(t *testing.T, trusted bool) {
		for name, hook := range hooks {
			assert.Same(t, cause, faultBeside(t, plugin("culprit", trusted, func(s plugins.Stream) { hook(s, func() { s.Fail(cause) }) })), name)
		}
	})
	assert.Same(t, cause, faultBeside(t, &plugins.Plugin{Name: "culprit", Attach: func(plugins.Stream) error { return cause }}))
	assert.ErrorContains(t, faultBeside(t, &plugins.Plugin{Name: "culprit"}), "no Attach")
}

// onFakeClock also fails the test if a goroutine stays for long after it.
func onFakeClock(t *testing.T, test func(t *testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		test(t)
		time.Sleep(time.Minute)
	})
}

func TestARunawayIsSwitchedOff(t *testing.T) {
	for name, hook := range hooks {
		onFakeClock(t, func(t *testing.T) {
			never := make(chan struct{})
			defer close(never)
			err := faultBeside(t, plugin("culprit", false, func(s plugins.Stream) { hook(s, func() { <-never }) }))
			assert.Regexp(t, `(faults|fixture)_test\.go:\d+: it ran for 1m0s without returning$`, err.Error(), name)
		})
	}
}

func TestTheTimeoutIsForEachCall(t *testing.T) {
	for _, name := range []string{"handler", "replay"} {
		onFakeClock(t, func(t *testing.T) {
			job := machineJob(t, plugin("slow", false, func(s plugins.Stream) { hooks[name](s, func() { time.Sleep(59 * time.Second) }) }))
			job.Timeout = time.Minute
			start := time.Now()
			assert.NoError(t, finish(t, job)[0].Err(), name)
			assert.Equal(t, 10*59*time.Second, time.Since(start))
		})
	}
}

func TestAnErrorFromATableLeavesThePluginOn(t *testing.T) {
	cause := errors.New("not this time")
	result := finish(t, machineJob(t, plugin("p", false, func(s plugins.Stream) {
		s.Table("t", func(context.Context) (plugins.Table, error) { return plugins.Table{}, cause })
	})))[0]
	_, err := result.Tables[0].Build(t.Context())
	assert.Same(t, cause, err)
	assert.NoError(t, result.Err())
}
