package ctf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream"
)

const (
	mainFile, mainPacket = "ust/uid/0/64-bit/main_0", 16 << 10
	// The sizes follow the header's 32 bytes and two timestamps.
	sizesAt = 48
)

func TestDamageCostsOnlyItself(t *testing.T) {
	whole := recorded(t, "ust").intact(t).lines()
	for _, c := range []struct {
		fault       string
		damage      func(data []byte) []byte
		least, most int
	}{
		{"magic number", func(data []byte) []byte { data[mainPacket] = 0; return data }, 1, 400},
		{"magic number", func(data []byte) []byte { data[0] = 0; return data }, 1, 400},
		{"cannot hold", func(data []byte) []byte { clear(data[sizesAt+8:][:8]); return data }, 1, 400},
		{"runs past the end", func(data []byte) []byte { data[sizesAt+5], data[sizesAt+13] = 1, 1; return data }, 0, 0},
		{"runs past the end", func(data []byte) []byte { data[sizesAt+13] = 1; return data }, 0, 0},
		{"runs past the end", func(data []byte) []byte { return data[:mainPacket+mainPacket/2] }, 1, 700},
		{"its index lists", func(data []byte) []byte { return data[:mainPacket] }, 1, 1000},
		{"magic number", func(data []byte) []byte { data[sizesAt+9] += 0x20; return data }, 0, 0},
		{"no event with id", func(data []byte) []byte { copy(data[sizesAt+36:], "\xfe\xfe"); return data }, 1, 400},
	} {
		fs := recorded(t, "ust")
		require.EqualValues(t, 8*mainPacket, binary.LittleEndian.Uint64(fs[mainFile][sizesAt+8:]))
		fs[mainFile] = c.damage(fs[mainFile])
		l := load(t, fs.write(t), 5000)
		require.ErrorContains(t, l.damage, c.fault)
		assert.Regexp(t, `CPU 0: \S+main_0: .* byte \d+`, l.damage)
		kept := map[string]bool{}
		for _, line := range l.lines() {
			kept[line] = true
		}
		missing := len(slices.DeleteFunc(slices.Clone(whole), func(line string) bool { return kept[line] }))
		assert.True(t, c.least <= missing && missing <= c.most, "%s: %d events are missing", c.fault, missing)
	}
}

func TestMetadataThatIsCutShortKeepsItsEvents(t *testing.T) {
	fs := recorded(t, "crash-wrapped")
	whole, name := fs.intact(t), fs.path(t, "metadata")
	fs[name] = append(fs[name], "event {\n\tname = \"demo:late"...)
	l := load(t, fs.write(t), usualPieceSize)
	assert.ErrorContains(t, l.damage, "a string has no end")
	assert.Equal(t, whole.lines(), l.lines())
}

func TestAMissingFileIsALoss(t *testing.T) {
	fs := recorded(t, "ust-rotated")
	whole := fs.intact(t)
	require.Len(t, whole.events(), len(whole.rows))
	for path := range fs {
		if name := strings.TrimSuffix(filepath.Base(path), ".idx"); name == "main_0_1" || name == "main_1_1" {
			delete(fs, path)
		}
	}
	l := fs.intact(t)
	assert.Less(t, len(l.events()), len(whole.rows))
	assert.Greater(t, len(l.rows), len(l.events()))
}

func TestAMissingFileIsNamedByItsIndex(t *testing.T) {
	fs := recorded(t, "ust")
	delete(fs, mainFile)
	l := load(t, fs.write(t), usualPieceSize)
	assert.ErrorContains(t, l.damage, mainFile+": it is missing, and its index lists")
	assert.NotEmpty(t, l.rows)
}

func TestMissingMetadataIsNamed(t *testing.T) {
	fs := recorded(t, "ust-snapshots")
	name := fs.path(t, "metadata")
	delete(fs, name)
	l := load(t, fs.write(t), usualPieceSize)
	assert.ErrorContains(t, l.damage, name+": it is missing")
	assert.NotEmpty(t, l.rows)

	_, err := Open(t.Context(), filepath.Join(fs.write(t), filepath.Dir(name)))
	assert.ErrorContains(t, err, "metadata: it is missing")
}

func TestABadDeclarationCostsOnlyItsOwnEvents(t *testing.T) {
	data := []byte{1, 2, 72, 0, 3, 1, 3, 7, 8}
	want := []string{"3 cpu3 pid7 sched_switch prev_tid=7 next_tid=8"}
	for _, bad := range []string{"name = tick; id = 1x; };", "name = tick; id = 0;", `name = "tick; id = 0; };`, "fields := lost; };"} {
		metadata := strings.Replace(switchMetadata, "name = tick; id = 0; };", bad, 1)
		l := load(t, files{"metadata": []byte(metadata), "data": data}.write(t), usualPieceSize)
		assert.ErrorContains(t, l.damage, "metadata: line ", bad)
		assert.Equal(t, want, l.lines(), bad)
	}
	// With no stream, the packet's header would pass for events.
	_, err := Open(t.Context(), files{"metadata": []byte(strings.Replace(switchMetadata, "u8 id,", "u9 id,", 1)), "data": data}.write(t))
	assert.ErrorContains(t, err, `"u9" is not declared`)
}

func TestABadFragmentCostsOnlyItself(t *testing.T) {
	metadata := jsonSequence(oddCTF2)
	want := files{"metadata": metadata, "data": oddCTF2Data}.intact(t).lines()
	last := bytes.LastIndexByte(metadata, 0x1e)
	l := load(t, files{"metadata": slices.Concat(metadata[:last], []byte("\x1e{\"type"), metadata[last:]), "data": oddCTF2Data}.write(t), usualPieceSize)
	assert.ErrorContains(t, l.damage, "metadata: fragment ")
	assert.Equal(t, want, l.lines())
}

func TestABadPacketOfMetadataCostsOnlyItsDeclarations(t *testing.T) {
	packet := func(text string) []byte {
		header, bits := make([]byte, shortHeader), uint32(8*(shortHeader+len(text)))
		for at, value := range map[int]uint32{0: metadataMagic, contentBitsAt: bits, packetBitsAt: bits} {
			binary.LittleEndian.PutUint32(header[at:], value)
		}
		return append(header, text...)
	}
	before, after, _ := strings.Cut(switchMetadata, "tick;")
	for at, want := range map[int]string{0: "has no magic number", packetBitsAt + 2: "has impossible sizes"} {
		bad := packet("tick;")
		bad[at]++
		fs := files{"metadata": slices.Concat(packet(before), bad, packet(after)), "data": {1, 2, 72, 0, 3, 1, 3, 7, 8}}
		l := load(t, fs.write(t), usualPieceSize)
		assert.ErrorContains(t, l.damage, want)
		assert.Equal(t, []string{"3 cpu3 pid7 sched_switch prev_tid=7 next_tid=8"}, l.lines())
	}
}

func TestAFileThatChangesWhileOpenGivesAMessage(t *testing.T) {
	for want, change := range map[string]func(path string) error{
		"shrank from":   func(path string) error { return os.Truncate(path, mainPacket) },
		"was rewritten": func(path string) error { return os.WriteFile(path, make([]byte, 9*mainPacket), 0o600) },
		"was removed":   os.Remove,
	} {
		root := recorded(t, "ust").write(t)
		path := filepath.Join(root, mainFile)
		require.NoError(t, errors.Join(os.Chmod(path, 0o600), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))))
		folder, err := Open(t.Context(), root)
		require.NoError(t, err)
		streams, err := folder.Streams(t.Context())
		require.NoError(t, err)
		require.NoError(t, change(path))
		view := stream.NewView(streams, stream.Options{})
		count, err := view.Count(t.Context(), nil)
		require.NoError(t, err)
		assert.Positive(t, count, "the other files are intact")
		assert.Regexp(t, "CPU 0: "+mainFile+": .*the file "+want, errors.Join(view.Damage()...))
	}
}
