//go:build linux

package main

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

const (
	ctfSource = "testdata/ctf/kernel.tar.zst"
	// ctfCopies of its kernel trace make over a million events.
	ctfCopies = 50
)

func (b *bench) reportCTF(ctx context.Context) ([]row, error) {
	if err := needProgram("babeltrace2"); err != nil {
		return nil, err
	}
	folder, err := b.tiledCTF()
	if err != nil {
		return nil, err
	}
	ours, events, err := b.timeLines(func() *exec.Cmd { return b.tracefin(ctx, "tracefin-nogui", "report", folder) })
	if err != nil {
		return nil, err
	}
	result := row{
		work: fmt.Sprintf("`report` of an LTTng kernel trace to /dev/null, %.1fM", float64(events)/1e6),
		ours: duration(ours.elapsed), against: "babeltrace2", target: fasterBy(3),
	}
	peer, printed, err := b.timeLines(func() *exec.Cmd { return command(ctx, "babeltrace2", folder) })
	result.err, result.wrong = err, errors.Join(agree("lines", events, printed), agree("events, up to a million", min(events, 1e6), 1e6))
	result.baseline = duration(peer.elapsed)
	return []row{result}, nil
}

// timeLines counts the lines in a first run, which also warms the page cache.
func (b *bench) timeLines(newCommand func() *exec.Cmd) (outcome, int64, error) {
	var lines lineCounter
	counted := newCommand()
	counted.Stdout = &lines
	if _, err := timeCommand(counted); err != nil {
		return outcome{}, 0, err
	}
	timed, err := b.median(func() (outcome, error) { return timeCommand(newCommand()) })
	return timed, int64(lines), err
}

func (b *bench) tiledCTF() (string, error) {
	folder, err := b.folderFor(ctfSource)
	if err != nil {
		return "", err
	}
	folder = filepath.Join(folder, "ctf")
	return folder, buildIfMissing(folder, writeTiledCTF)
}

func writeTiledCTF(folder string) error {
	packed, err := os.ReadFile(ctfSource)
	if err != nil {
		return err
	}
	plain, err := zstd.DecodeTo(nil, packed)
	if err = errors.Join(err, os.Mkdir(folder, 0o755)); err != nil {
		return err
	}
	for archive := tar.NewReader(bytes.NewReader(plain)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg || path.Dir(header.Name) != "kernel" {
			continue
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		if err := writeCTFFile(filepath.Join(folder, path.Base(header.Name)), data); err != nil {
			return err
		}
	}
}

// writeCTFFile holds one copy at a time, since the programs that are measured
// start with this one's peak memory.
func writeCTFFile(name string, data []byte) error {
	if filepath.Base(name) == "metadata" {
		return os.WriteFile(name, data, 0o644)
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	var sequence uint64
	for range ctfCopies {
		delayPackets(data, &sequence)
		if _, err = file.Write(data); err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

// Where LTTng's packets keep what tiling needs.
const (
	ctfBeginAt    = 32
	ctfEndAt      = 40
	ctfSizeAt     = 56
	ctfSequenceAt = 64
	// ctfPeriod is longer than the recording, and leaves a 32-bit timestamp as it is.
	ctfPeriod = 1 << 32
)

// delayPackets moves packets on by one period, and numbers them.
func delayPackets(data []byte, sequence *uint64) {
	order := binary.LittleEndian
	for len(data) > 0 {
		packet := data[:order.Uint64(data[ctfSizeAt:])/8]
		begin, end := order.Uint64(packet[ctfBeginAt:]), order.Uint64(packet[ctfEndAt:])
		// A record with a full timestamp has it after 0xffff and a small id.
		for at := ctfSequenceAt; at+14 <= len(packet); at++ {
			isLong := order.Uint16(packet[at:]) == 0xffff && order.Uint32(packet[at+2:]) < 0xffff
			if t := order.Uint64(packet[at+6:]); isLong && begin <= t && t <= end {
				order.PutUint64(packet[at+6:], t+ctfPeriod)
			}
		}
		order.PutUint64(packet[ctfBeginAt:], begin+ctfPeriod)
		order.PutUint64(packet[ctfEndAt:], end+ctfPeriod)
		order.PutUint64(packet[ctfSequenceAt:], *sequence)
		*sequence++
		data = data[len(packet):]
	}
}
