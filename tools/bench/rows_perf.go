//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

const (
	perfSource = "testdata/perf/sched.data.zst"
	perfEvents = 2_000_000
)

func (b *bench) reportPerf(ctx context.Context) ([]row, error) {
	if err := needProgram("perf"); err != nil {
		return nil, err
	}
	path, events, err := b.warmPerf(perfSource, perfEvents)
	if err != nil {
		return nil, err
	}
	ours, lines, err := b.timeLines(func() *exec.Cmd { return b.tracefin(ctx, "tracefin-nogui", "report", path) })
	if err != nil {
		return nil, err
	}
	peer, err := b.median(func() (outcome, error) { return timeCommand(command(ctx, "perf", "script", "-i", path)) })
	return []row{{
		work: "`report` of a perf.data to /dev/null, 2M", ours: duration(ours.elapsed), against: "perf script", baseline: duration(peer.elapsed),
		target: fasterBy(3), err: err, wrong: agree("lines for events", lines, events),
	}}, nil
}

// warmPerf is [bench.warm] for a perf.data that is tiled to some millions of events.
func (b *bench) warmPerf(source string, wanted int) (path string, events int64, err error) {
	packed, err := os.ReadFile(source)
	if err != nil {
		return "", 0, err
	}
	data, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return "", 0, err
	}
	tile, err := newPerfTile(data)
	if err != nil {
		return "", 0, fmt.Errorf("%s: %w", source, err)
	}
	folder, err := b.folderFor(source)
	if err != nil {
		return "", 0, err
	}
	copies := (wanted + len(tile.times) - 1) / len(tile.times)
	path, events = filepath.Join(folder, fmt.Sprint(wanted/1_000_000, "M.data")), int64(copies*len(tile.times))
	if err := buildIfMissing(path, func(draft string) error { return tile.write(draft, copies) }); err != nil {
		return "", 0, err
	}
	return path, events, copyFile(io.Discard, path)
}

// Where a perf.data's header keeps what tiling needs.
const (
	perfAttrsAt    = 24
	perfRecordsAt  = 40
	perfSizeAt     = 48
	perfFeaturesAt = 72
	perfHeaderSize = 104
)

// perfTile is a little-endian perf.data whose events all have one layout.
type perfTile struct {
	// head is the file up to the end of its records, and tail the rest.
	head, tail []byte
	// repeated holds the samples and the ends of rounds, and times the offsets of the times in it.
	repeated []byte
	times    []int
	length   uint64
}

func newPerfTile(data []byte) (*perfTile, error) {
	const (
		sample, finishedRound = 9, 68
		sampleTypeAt          = 24
		// beforeTime has the bits of the fields that precede a sample's time.
		beforeTime = 1<<16 | 1<<1 | 1<<0
	)
	if len(data) < perfHeaderSize || !bytes.HasPrefix(data, []byte("PERFILE2")) {
		return nil, errors.New("it is not a little-endian perf.data")
	}
	word := func(at uint64) uint64 { return binary.LittleEndian.Uint64(data[at:]) }
	start := word(perfRecordsAt)
	end, timeAt := start+word(perfSizeAt), 8+8*bits.OnesCount64(word(word(perfAttrsAt)+sampleTypeAt)&beforeTime)
	t, first, last := &perfTile{head: data[:end], tail: data[end:]}, uint64(math.MaxUint64), uint64(0)
	for rest := data[start:end]; len(rest) > 0; {
		kind, record := binary.LittleEndian.Uint32(rest), rest[:max(binary.LittleEndian.Uint16(rest[6:]), 8)]
		if rest = rest[len(record):]; kind == sample {
			time := binary.LittleEndian.Uint64(record[timeAt:])
			first, last, t.times = min(first, time), max(last, time), append(t.times, len(t.repeated)+timeAt)
		}
		if kind == sample || kind == finishedRound {
			t.repeated = append(t.repeated, record...)
		}
	}
	if t.length = last - first + 1; len(t.times) == 0 {
		return nil, errors.New("it has no samples")
	}
	return t, nil
}

// write repeats the samples, each copy after the last in time. It uses up the tile.
func (t *perfTile) write(path string, copies int) error {
	add := func(field []byte, n uint64) {
		binary.LittleEndian.PutUint64(field, binary.LittleEndian.Uint64(field)+n)
	}
	growth := uint64((copies - 1) * len(t.repeated))
	add(t.head[perfSizeAt:], growth)
	// The records are followed by an offset and a size for each feature.
	for i := range bits.OnesCount64(binary.LittleEndian.Uint64(t.head[perfFeaturesAt:])) {
		add(t.tail[16*i:], growth)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	// Flush returns the first error of any write.
	w := bufio.NewWriter(file)
	_, _ = w.Write(t.head)
	for range copies - 1 {
		for _, at := range t.times {
			add(t.repeated[at:], t.length)
		}
		_, _ = w.Write(t.repeated)
	}
	_, _ = w.Write(t.tail)
	return errors.Join(w.Flush(), file.Close())
}
