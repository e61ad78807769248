package live

import (
	"io"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/journal"
)

// intake is a capture's [capture.Sink]: the journal, and then whoever is watching.
type intake struct {
	*journal.Writer
	capture *Capture
	path    string
	// echo may be nil.
	echo   io.Writer
	begun  chan struct{}
	latest Snapshot
}

func (in *intake) Begin(machine capture.Machine, buffers []capture.Buffer) error {
	if err := in.Writer.Begin(machine, buffers); err != nil {
		return err
	}
	c := in.capture
	c.streams = newStreams(c.closing, in.Writer, in.path, c.changed)
	close(in.begun)
	return nil
}

func (in *intake) Table(table capture.Table, contents []byte) error {
	if err := in.Writer.Table(table, contents); err != nil {
		return err
	}
	switch maker := in.capture.streams.maker; table {
	case capture.Cmdlines:
		maker.AddCmdlines(contents)
	case capture.TGIDs:
		maker.AddProcesses(journal.ParseTGIDs(contents))
	case capture.Kallsyms, capture.Printk:
		maker.TablesChanged()
	}
	return nil
}

func (in *intake) Status(status capture.Status) error {
	if err := in.Writer.Status(status); err != nil {
		return err
	}
	in.capture.status.Store(&status)
	in.noteSnapshots(status.Snapshots)
	signal(in.capture.streams.rounds)
	signal(in.capture.changed)
	return nil
}

func (in *intake) Note(note string) error {
	defer signal(in.capture.changed)
	return in.Writer.Note(note)
}

func (in *intake) Output(output []byte) error {
	// That nobody reads a command's output is no reason to lose its trace.
	if _, _ = in.capture.output.Write(output); in.echo != nil {
		_, _ = in.echo.Write(output)
	}
	signal(in.capture.changed)
	return nil
}
