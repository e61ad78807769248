package wire_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

var (
	machine = capture.Machine{LongSize: 8, PageSize: 64, CPUs: 4, Uname: "Linux", Formats: []capture.Format{{System: "s", Text: "name: e"}}}
	buffers = []capture.Buffer{{Clock: "mono", PageSize: 64, CPUs: []int{0, 3}}, {Name: "words", IsText: true}}
)

// calls is a sink that notes its calls, and fails at any that a decoder promises not to make.
type calls struct {
	t       testing.TB
	buffers []capture.Buffer
	made    []string
}

func (c *calls) note(call string) error {
	c.made = append(c.made, call)
	return nil
}

func (c *calls) Begin(m capture.Machine, b []capture.Buffer) error {
	require.Nil(c.t, c.buffers)
	c.buffers = b
	return c.note(fmt.Sprint("begin", m, b))
}

func (c *calls) Pages(buffer, cpu int, page []byte) error {
	require.Contains(c.t, c.buffers[buffer].CPUs, cpu)
	require.LessOrEqual(c.t, len(page), max(c.buffers[buffer].PageSize, capture.MaxRun))
	return c.note(fmt.Sprintf("page %d %d %q", buffer, cpu, bytes.TrimRight(page, "\x00")))
}

func (c *calls) Text(buffer int, lines []byte) error {
	require.True(c.t, c.buffers[buffer].IsText)
	return c.note(fmt.Sprint("text", buffer, string(lines)))
}

func (c *calls) Table(table capture.Table, data []byte) error {
	return c.note(string(table) + string(data))
}
func (c *calls) Status(s capture.Status) error { return c.note(fmt.Sprint("status", s)) }
func (c *calls) Note(note string) error        { return c.note("note" + note) }
func (c *calls) Output(output []byte) error    { return c.note("output" + string(output)) }

func everyCall(s capture.Sink, tableSize int) error {
	return errors.Join(s.Note("early"), s.Begin(machine, buffers), s.Pages(0, 3, []byte("a\x00page\x00\x00")), s.Pages(0, 0, make([]byte, 64)),
		s.Text(1, []byte("line\n")), s.Table(capture.Kallsyms, bytes.Repeat([]byte("k\x00"), tableSize)), s.Output([]byte("\xff")),
		s.Status(capture.Status{Elapsed: 5, Events: 1 << 63, Lost: 2, Fill: 0.5, Snapshots: 1}))
}

func encoded(t testing.TB, send func(*wire.Encoder) error) []byte {
	t.Helper()
	var data bytes.Buffer
	require.NoError(t, send(wire.NewEncoder(&data)))
	return data.Bytes()
}

func whole(t testing.TB, tableSize int) []byte {
	return encoded(t, func(e *wire.Encoder) error { return errors.Join(everyCall(e, tableSize), e.End(nil)) })
}

func replay(t testing.TB, r io.Reader) ([]string, error) {
	sink := &calls{t: t}
	err := wire.NewDecoder(r).Replay(sink)
	return sink.made, err
}

func TestEveryCallArrivesAfterAnyBanner(t *testing.T) {
	want := &calls{t: t}
	require.NoError(t, everyCall(want, 200_000))
	for _, banner := range []string{"", "Welcome!\r\n", wire.Magic[:9] + wire.Magic[:3]} {
		got, err := replay(t, iotest.HalfReader(io.MultiReader(strings.NewReader(banner), bytes.NewReader(whole(t, 200_000)))))
		require.NoError(t, err)
		assert.Equal(t, want.made, got)
	}
}

func TestACutAnywhereKeepsTheWholeFramesAndIsTold(t *testing.T) {
	data := whole(t, 3)
	all, _ := replay(t, bytes.NewReader(data))
	var unfinished int
	for size := range data {
		got, err := replay(t, bytes.NewReader(data[:size]))
		if errors.Is(err, wire.ErrUnfinished) {
			require.Len(t, got, unfinished)
			unfinished++
		} else {
			require.ErrorIs(t, err, wire.ErrCut)
		}
		require.True(t, slices.Equal(all[:len(got)], got))
	}
	assert.Equal(t, len(all)+1, unfinished)
}

func TestWhatFitsNoBufferIsRefused(t *testing.T) {
	for name, send := range map[string]func(*wire.Encoder) error{
		"an unlisted CPU":    func(e *wire.Encoder) error { return e.Pages(0, 1, []byte("x")) },
		"an unlisted buffer": func(e *wire.Encoder) error { return e.Pages(2, 0, []byte("x")) },
		"too many pages":     func(e *wire.Encoder) error { return e.Pages(0, 0, bytes.Repeat([]byte("x"), capture.MaxRun+1)) },
		"a page of text":     func(e *wire.Encoder) error { return e.Pages(1, 0, nil) },
		"text among pages":   func(e *wire.Encoder) error { return e.Text(0, []byte("x\n")) },
		"a second beginning": func(e *wire.Encoder) error { return e.Begin(machine, buffers) },
		"an order":           (*wire.Encoder).Stop,
	} {
		data := encoded(t, func(e *wire.Encoder) error { return errors.Join(e.Begin(machine, buffers), send(e), e.End(nil)) })
		got, err := replay(t, bytes.NewReader(data))
		assert.ErrorContains(t, err, "the frame at byte", name)
		assert.Len(t, got, 1, name)
	}
}

func TestAnImpossibleMachineIsRefused(t *testing.T) {
	for _, bad := range [][]capture.Buffer{
		nil, {{PageSize: 1 << 30}}, {{PageSize: 0}}, {{PageSize: 64, CPUs: []int{1, 1}}}, {{PageSize: 64, CPUs: []int{-1}}}, {buffers[0], buffers[0]},
	} {
		_, err := replay(t, bytes.NewReader(encoded(t, func(e *wire.Encoder) error { return e.Begin(machine, bad) })))
		assert.ErrorContains(t, err, "describes no possible machine", bad)
	}
}

func TestAStatedSizeAllocatesNothing(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := replay(t, strings.NewReader(wire.Magic+"\x03\x00T\x00\x00\x00\x0fabc"))
	runtime.ReadMemStats(&after)
	require.ErrorIs(t, err, wire.ErrCut)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestAFailureAndAnotherVersionAreTold(t *testing.T) {
	failed := encoded(t, func(e *wire.Encoder) error { return e.End(errors.New("no tracefs")) })
	_, err := replay(t, bytes.NewReader(failed))
	assert.Equal(t, wire.Failure("no tracefs"), err)
	_, err = wire.NewDecoder(bytes.NewReader(failed)).Catalog()
	assert.Equal(t, wire.Failure("no tracefs"), err)
	_, err = replay(t, strings.NewReader(wire.Magic+"\x09\x00"))
	assert.Equal(t, wire.VersionError(9), err)
}

func request(t testing.TB) (wire.Request, []byte) {
	sent := wire.Request{Setup: &capture.Setup{Command: []string{"echo", "$(id)\n'"}}, Dir: []byte("/\xff"), Env: [][]byte{[]byte("A=\xfe")}}
	return sent, encoded(t, func(e *wire.Encoder) error { return errors.Join(e.Request(sent), e.Snapshot(), e.Stop()) })
}

func TestARequestIsFollowedByOrders(t *testing.T) {
	sent, data := request(t)
	got, orders, err := wire.ReadRequest(bytes.NewReader(data))
	require.NoError(t, err)
	assert.Equal(t, sent, got)
	assert.True(t, orders.AwaitSnapshot())
	assert.False(t, orders.AwaitSnapshot())

	_, _, err = wire.ReadRequest(bytes.NewReader(bytes.Replace(data, []byte(`"command"`), []byte(`"comment"`), 1)))
	assert.ErrorContains(t, err, `too old: json: unknown field "comment"`)
}

func FuzzFrames(f *testing.F) {
	_, asked := request(f)
	f.Add(asked)
	f.Add(whole(f, 3))
	f.Add(encoded(f, func(e *wire.Encoder) error { return e.Catalog(capture.Catalog{Events: []string{"a:b"}}) }))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = replay(t, bytes.NewReader(data))
		_, _ = wire.NewDecoder(bytes.NewReader(data)).Catalog()
		if got, orders, err := wire.ReadRequest(bytes.NewReader(data)); err == nil && got.Setup != nil {
			_, _ = got.Setup.Validate(), orders.AwaitSnapshot()
		}
	})
}
