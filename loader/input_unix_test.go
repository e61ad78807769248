//go:build unix

package loader_test

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
)

func TestANamedPipeIsReadToItsEnd(t *testing.T) {
	pipe, data := filepath.Join(t.TempDir(), "pipe"), readRecording(t, "idle-gaps")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	go func() { _ = os.WriteFile(pipe, data, 0o600) }()
	assert.Equal(t, 9, eventsIn(t, pipe))
}

func TestWaitingForAPipeCanBeCancelled(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		// This returns once the loader has the other end.
		if silent, err := os.OpenFile(pipe, os.O_WRONLY, 0); err == nil {
			defer func() { _ = silent.Close() }()
		}
		cancel()
		<-t.Context().Done()
	}()
	_, err := loader.Open(ctx, pipe)
	assert.ErrorIs(t, err, context.Canceled)
}
