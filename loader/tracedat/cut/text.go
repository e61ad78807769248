package cut

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

var (
	// taskHeader names the task whose latency was measured.
	taskHeader = regexp.MustCompile(`^#\s+\| task: .*-(\d+) \(`)
	// taskChange is how a graph with no column of tasks tells whose the lines below it are.
	taskChange = regexp.MustCompile(`(?m)^ *\d+\) +.*-\d+ +=> +.*-\d+$`)
	ruler      = regexp.MustCompile(`^ *-{20,}\n`)
)

// textRow is what a cut needs of a row of a latency buffer.
type textRow struct {
	sum  uint64
	cpu  int
	pid  model.PID
	comm string
}

// writeText writes a latency buffer's header, and the lines of its kept rows.
func (c *cutter) writeText(ctx context.Context, w io.Writer, p part) error {
	text, _ := c.file.LatencyText(ctx, p.buffer, &container.TextTally{}) // Making the streams has noted any damage.
	if c.refs == nil {
		_, err := w.Write(text)
		return err
	}
	offsets, isStart := map[int][]int64{}, map[int64]bool{}
	ftracetext.ReadLatency(ctx, text, ftracetext.Machine{OnRow: func(cpu int, offset int64) {
		offsets[cpu], isStart[offset] = append(offsets[cpu], offset), true
	}})
	kept, err := c.keptLines(ctx, p.stream, offsets)
	if err != nil {
		return err
	}
	_, err = w.Write(c.selectLines(text, isStart, kept))
	return err
}

// keptLines returns the kept rows by where their lines start. A CPU's kept rows are some of all its rows, in order.
func (c *cutter) keptLines(ctx context.Context, s *stream.Stream, offsets map[int][]int64) (map[int64]textRow, error) {
	seed := maphash.MakeSeed()
	whole, err := textRows(ctx, c.Whole.Only(s), seed)
	if err != nil {
		return nil, err
	}
	kept, err := textRows(ctx, c.Kept.Only(s), seed)
	lines := map[int64]textRow{}
	for _, cpu := range slices.Sorted(maps.Keys(kept)) {
		if len(whole[cpu]) != len(offsets[cpu]) {
			return nil, errTimeNotFound
		}
		wanted := kept[cpu]
		for i, row := range whole[cpu] {
			if len(wanted) > 0 && row.sum == wanted[0].sum {
				lines[offsets[cpu][i]], wanted = row, wanted[1:]
			}
		}
	}
	return lines, err
}

func textRows(ctx context.Context, view *stream.View, seed maphash.Seed) (map[int][]textRow, error) {
	rows := map[int][]textRow{}
	var identity []byte
	return rows, view.Visit(ctx, func(*stream.Stream, *model.EventType) stream.Visitor {
		return func(row *stream.Row) {
			identity = fmt.Appendf(identity[:0], "%d %d %s %s", int64(row.Recorded().Time), row.PID, row.Type.Name, row.Payload)
			rows[row.CPU] = append(rows[row.CPU], textRow{maphash.Bytes(seed, identity), row.CPU, row.PID, row.Comm})
		}
	}, nil)
}

// selectLines keeps with each row the lines that continue it, such as a stack's.
func (c *cutter) selectLines(text []byte, isStart map[int64]bool, kept map[int64]textRow) (selected []byte) {
	changesTasks, running := taskChange.Match(text), map[int]model.PID{}
	inHeader, isKept, offset := true, false, int64(0)
	for line := range bytes.Lines(text) {
		switch row, wanted := kept[offset]; {
		case isStart[offset]:
			// The source's own changes would name the tasks that are left out.
			if was, known := running[row.cpu]; wanted && changesTasks && row.pid != model.NoPID && (!known || was != row.pid) {
				selected = fmt.Appendf(selected, " %d)  %s-%d  =>  %[2]s-%[3]d\n", row.cpu, model.Printable(row.comm), row.pid)
				running[row.cpu] = row.pid
			}
			inHeader, isKept = false, wanted
		case inHeader:
			isKept = line[0] == '#' && c.keepsHeader(line)
		case line[0] == '#' || ruler.Match(line) || taskChange.Match(line):
			isKept = false
		}
		if offset += int64(len(line)); isKept {
			selected = append(selected, line...)
		}
	}
	return selected
}

func (c *cutter) keepsHeader(line []byte) bool {
	if match := taskHeader.FindSubmatch(line); match != nil {
		pid, _ := strconv.ParseInt(string(match[1]), 10, 32)
		return pid == 0 || c.refs.hasTask(model.PID(pid))
	}
	// A reader would miss the lines that this counts.
	return !bytes.HasPrefix(line, []byte("# entries-in-buffer"))
}
