package live_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live"
)

func TestEachRoundShowsAtOnceInTheSameStreams(t *testing.T) {
	fake := newFake(t, "clock-mono", 4)
	c, _ := start(t, fake.Target())
	first := c.Streams()
	require.Len(t, first[0].CPUs, len(fake.Buffers[0].CPUs))
	assert.Equal(t, "mono", first[0].Clock)
	before := rows(t, first)
	assert.Empty(t, before)
	for more := true; more; {
		more = fake.Round()
		<-c.Changed()
		require.Same(t, first[0], c.Streams()[0])
		now := rows(t, first)
		require.Greater(t, len(now), len(before))
		require.Len(t, now, int(c.Status().Events))
		require.Equal(t, now, rows(t, open(t, save(t, c)).Streams()))
		before = now
	}
	assert.Positive(t, c.Bytes())
	c.Stop()
	<-c.Done()
	assert.NoError(t, c.Err())
}

func TestStreamsAreReadAndSavedWhileTheyGrow(t *testing.T) {
	fake := newFake(t, "clock-mono", 30)
	c, _ := start(t, fake.Target())
	var recording sync.WaitGroup
	recording.Go(func() { fake.Finish(nil) })
	for isDone := false; !isDone; {
		select {
		case <-c.Done():
			isDone = true
		case <-c.Changed():
		}
		sent := int(c.Status().Events)
		assert.GreaterOrEqual(t, len(rows(t, open(t, save(t, c)).Streams())), sent)
	}
	recording.Wait()
}

func TestLateTablesTakeEffect(t *testing.T) {
	fake := newFake(t, "printk", 1)
	tables := fake.Tables
	fake.Tables = nil
	c, _ := start(t, fake.Target())
	fake.Round()
	want := rows(t, open(t, recording("printk")).Streams())
	require.NotEqual(t, want, rows(t, c.Streams()))
	fake.Send(func(s capture.Sink) error {
		return errors.Join(s.Table(capture.Kallsyms, tables[capture.Kallsyms]), s.Table(capture.Printk, tables[capture.Printk]),
			s.Table(capture.Cmdlines, []byte("70001 early\n70002 old\n")), s.Table(capture.Cmdlines, []byte("70002 new\n")))
	})
	fake.Round()
	assert.Equal(t, want, rows(t, c.Streams()))
	for _, s := range append(c.Streams(), open(t, save(t, c)).Streams()...) {
		assert.Equal(t, "early", s.Tasks.Name(70001, 0))
		assert.Equal(t, "new", s.Tasks.Name(70002, 0))
	}
}

func TestTextReplacesItsStreamAndIsSavedAsALatencyBuffer(t *testing.T) {
	const line = "            bash-812     [001] .....   100.00000%: tracing_mark_write: mark %\n"
	fake := newFake(t, "clock-mono", 0)
	fake.Buffers = append(fake.Buffers, capture.Buffer{Name: "words", IsText: true})
	c, journal := start(t, fake.Target())
	before := c.Streams()
	say := func(digit string) {
		fake.Send(func(s capture.Sink) error { return s.Text(1, []byte(strings.ReplaceAll(line, "%", digit))) })
	}
	say("1")
	for fake.Round(); c.Streams()[1] == before[1]; {
		<-c.Changed()
	}
	assert.Same(t, before[0], c.Streams()[0])
	assert.Len(t, rows(t, c.Streams()), 1)
	say("2")
	c.Stop()
	<-c.Done()
	got := rows(t, c.Streams())
	require.Len(t, got, 2)
	assert.Regexp(t, "^words 1 100000002000 812 .*mark 2", got[1])
	assert.Equal(t, got, rows(t, open(t, journal).Streams()))
	assert.Equal(t, got, rows(t, open(t, save(t, c)).Streams()))
}

func TestAFailureKeepsWhatCameBeforeIt(t *testing.T) {
	fake := newFake(t, "clock-mono", 2)
	var echo strings.Builder
	target := fake.Target()
	target.Output = &echo
	c, journal := start(t, target)
	fake.Round()
	fake.Send(func(s capture.Sink) error { return errors.Join(s.Note("mind this"), s.Output([]byte("hello\n"))) })
	require.NoError(t, c.Err())
	fake.Finish(errors.New("the link broke"))
	<-c.Done()
	assert.EqualError(t, c.Err(), "the link broke")
	assert.Equal(t, []string{"mind this"}, c.Notes())
	assert.Equal(t, "hello\n", c.Output())
	assert.Equal(t, "hello\n", echo.String())
	require.NoError(t, c.Close())
	trace := open(t, journal)
	assert.Len(t, rows(t, trace.Streams()), int(c.Status().Events))
	assert.Equal(t, []string{journal + ": mind this", journal + ": the recording failed: the link broke"}, trace.Notes())
}

// stuck is a recorder that waits for a password.
type stuck struct{ capture.Recorder }

func (stuck) Record(ctx context.Context, _ capture.Setup, _ <-chan struct{}, _ capture.Sink) error {
	<-ctx.Done()
	return nil
}

func TestAFailedStartLeavesNoJournalAndHarmsNoFile(t *testing.T) {
	fake, path := newFake(t, "empty", 1), filepath.Join(t.TempDir(), "journal")
	fake.Refusal = errors.New("no tracefs")
	_, err := live.Start(t.Context(), anySetup, fake.Target(), path)
	assert.EqualError(t, err, "no tracefs")
	assert.NoFileExists(t, path)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = live.Start(ctx, anySetup, capture.Target{Recorder: stuck{}}, path)
	assert.ErrorIs(t, err, context.Canceled)
	assert.NoFileExists(t, path)

	require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
	_, err = live.Start(t.Context(), anySetup, fake.Target(), path)
	assert.ErrorIs(t, err, os.ErrExist)
	assert.FileExists(t, path)
}

func TestARecordingOutlivesTheContextOfItsStart(t *testing.T) {
	fake := newFake(t, "clock-mono", 2)
	ctx, cancel := context.WithCancel(t.Context())
	c, err := live.Start(ctx, anySetup, fake.Target(), filepath.Join(t.TempDir(), "journal"))
	require.NoError(t, err)
	cancel()
	for c.Snapshot(); c.Status().Snapshots == 0; {
		<-c.Changed()
	}
	require.NoError(t, c.Close())
	assert.ErrorContains(t, c.Err(), "closed while it was recording")
}
