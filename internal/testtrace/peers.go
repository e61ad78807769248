package testtrace

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// The options of a trace.dat that tie a host and its guest together.
const (
	optionTraceID   = 11
	optionTimeShift = 12
	optionGuest     = 13
	optionTSC2Nsec  = 14
)

// guestLag is how many cycles the guest's clock is behind. Two make a nanosecond.
const guestLag = 1000

// GuestThread is the host's thread that is CPU 1 of the guest. That of CPU 0 is not known.
const GuestThread model.PID = 115

// HostTime returns the time of a recording's event in the host of [WritePeers].
func HostTime(recorded model.Time) model.Time { return recorded / 2 }

// GuestTime is HostTime for the guest, once that is on its host's clock.
func GuestTime(recorded model.Time) model.Time { return (recorded + guestLag) / 2 }

// WritePeers writes host.dat and guest.dat into a folder. Both hold the events
// of a little-endian version 6 recording that has 4 CPUs and no instances.
func WritePeers(t *testing.T, recording, folder string) (host, guest string) {
	t.Helper()
	const hostID, guestID, cpus = uint64(0x1111), uint64(0x2222), 4
	original, err := os.ReadFile(recording)
	require.NoError(t, err)
	pack := func(values ...any) (data []byte) {
		for _, value := range values {
			data, err = binary.Append(data, binary.LittleEndian, value)
			require.NoError(t, err)
		}
		return data
	}
	option := func(id uint16, values ...any) []byte { return pack(id, uint32(len(pack(values...))), pack(values...)) }
	// An option of an unknown id is skipped, which rids the recording of its own trace id.
	original = bytes.Replace(original, pack(uint16(optionTraceID), uint32(8)), pack(uint16(999), uint32(8)), 1)
	write := func(name string, options ...[]byte) string {
		added := slices.Concat(options...)
		data := bytes.Replace(original, []byte("options  \x00"), append([]byte("options  \x00"), added...), 1)
		data = bytes.Replace(data, []byte("[local]"), []byte("[cycle]"), 2)
		_, table, found := bytes.Cut(data, []byte("flyrecord\x00"))
		require.True(t, found)
		for cpu := range cpus {
			binary.LittleEndian.PutUint64(table[16*cpu:], binary.LittleEndian.Uint64(table[16*cpu:])+uint64(len(added)))
		}
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		return path
	}
	oneSample := pack(uint32(1), uint64(0), uint64(guestLag), uint64(1))
	host = write("host.dat", option(optionTraceID, hostID), option(optionGuest, []byte("guest\x00"), guestID, []int32{2, 0, -1, 1, int32(GuestThread)}),
		option(optionTSC2Nsec, uint32(1), uint32(1), uint64(0)))
	guest = write("guest.dat", option(optionTraceID, guestID),
		option(optionTimeShift, hostID, uint32(0), uint32(cpus), bytes.Repeat(oneSample, cpus)))
	return host, guest
}
