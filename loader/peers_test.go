package loader_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

var peerRecording = filepath.Join(testdata, "idle-gaps.dat")

func openFiles(t *testing.T, paths ...string) *loader.Trace {
	t.Helper()
	trace, err := loader.Open(t.Context(), paths...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, trace.Close()) })
	return trace
}

func TestAGuestIsOnItsHostsClockInEitherOrder(t *testing.T) {
	host, guest := testtrace.WritePeers(t, peerRecording, t.TempDir())
	start := func(trace *loader.Trace, file int) model.Time {
		view := stream.NewView(trace.StreamsOf(file), stream.Options{})
		require.NoError(t, view.Index(t.Context()))
		return view.Extent().First
	}
	recorded := start(openFiles(t, peerRecording), 0)
	for hostAt, trace := range []*loader.Trace{openFiles(t, host, guest), openFiles(t, guest, host)} {
		assert.Equal(t, testtrace.HostTime(recorded), start(trace, hostAt))
		assert.Equal(t, testtrace.GuestTime(recorded), start(trace, 1-hostAt))
	}
}

func TestHasPeerIn(t *testing.T) {
	hostPath, guestPath := testtrace.WritePeers(t, peerRecording, t.TempDir())
	host, guest, stranger := openFiles(t, hostPath), openFiles(t, guestPath), openFiles(t, peerRecording)
	assert.True(t, host.HasPeerIn(guest))
	assert.True(t, guest.HasPeerIn(host))
	assert.False(t, host.HasPeerIn(host))
	assert.False(t, host.HasPeerIn(stranger))
	assert.False(t, stranger.HasPeerIn(stranger))
}

func TestFindPeersOffersEachMissingRecordingOnce(t *testing.T) {
	folder := t.TempDir()
	host, guest := testtrace.WritePeers(t, peerRecording, folder)
	require.NoError(t, os.Link(guest, filepath.Join(folder, "second-guest.dat")))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("no trace"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(folder, "folder.dat"), 0o700))

	assert.Equal(t, []string{guest}, openFiles(t, host).FindPeers(t.Context()))
	assert.Equal(t, []string{host}, openFiles(t, guest).FindPeers(t.Context()))
	assert.Empty(t, openFiles(t, host, guest).FindPeers(t.Context()))
	assert.Empty(t, openFiles(t, peerRecording).FindPeers(t.Context()))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Empty(t, openFiles(t, host).FindPeers(cancelled))
}

func TestAHostKnowsItsGuestsThreads(t *testing.T) {
	host, guest := testtrace.WritePeers(t, peerRecording, t.TempDir())
	for hostAt, paths := range [][]string{{host, guest}, {guest, host}} {
		trace := openFiles(t, paths...)
		outer, inner := trace.StreamsOf(hostAt)[0], trace.StreamsOf(1 - hostAt)[0]
		require.Len(t, outer.Guests, 1)
		require.Same(t, inner, outer.Guests[0].Stream)
		require.Equal(t, map[model.PID]int{testtrace.GuestThread: 1}, outer.Guests[0].CPUs)
		require.Empty(t, inner.Guests)
	}
}
