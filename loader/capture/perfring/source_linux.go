package perfring

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/loader/capture"
)

const (
	// tableByteTime spaces out the tables of names, each of which is sent whole, to 50 KB a second.
	tableByteTime = 20 * time.Microsecond
	// Counting interrupts each CPU once for each event, so it gets one part in countingShare of the time.
	countingShare = 20
)

// Source is an open recording. Its methods are for one goroutine at a time.
type Source struct {
	converter
	plan                *plan
	pageSize, ringBytes int
	online              cpuList

	// channels holds those of the lanes, and then those of the naming rings.
	channels    []*channel
	lanes       []*lane
	naming      []*ring
	descriptors []int

	scratch              []byte
	nextTable, nextCount time.Time
}

// Formats returns those of the events that tracefs does not describe.
func (s *Source) Formats() []capture.Format {
	if s.plan.SampleHz == 0 {
		return nil
	}
	return []capture.Format{s.clock.format()}
}

// Buffers describes what is recorded into, in the order of the [Config].
func (s *Source) Buffers() (buffers []capture.Buffer) {
	for _, b := range s.plan.Buffers {
		buffers = append(buffers, capture.Buffer{Name: b.Name, Clock: s.plan.Clock, PageSize: s.pageSize, CPUs: slices.Clone(s.plan.CPUs)})
	}
	return buffers
}

// BufferBytes returns the size of each CPU's ring.
func (s *Source) BufferBytes() int64 { return int64(s.ringBytes) }

// Descriptors returns files that poll as readable when a ring is a quarter full.
func (s *Source) Descriptors() []int { return s.descriptors }

// Start switches the events on.
func (s *Source) Start() error {
	if err := tell(s.channels[len(s.lanes):], unix.PERF_EVENT_IOC_ENABLE); err != nil {
		return err
	}
	s.findTasks()
	return tell(s.channels[:len(s.lanes)], unix.PERF_EVENT_IOC_ENABLE)
}

func tell(channels []*channel, request uint) (err error) {
	for _, c := range channels {
		err = errors.Join(err, c.tell(request))
	}
	return err
}

// Read passes on all that the rings hold. Rings that overwrite are left for
// [Source.Snapshot], but Read must still be called every second or sooner.
func (s *Source) Read(sink capture.Sink) error {
	s.readNames()
	s.watchCPUs()
	if s.plan.Overwrite {
		return errors.Join(s.watchRings(), s.notes.send(sink))
	}
	for _, l := range s.lanes {
		b, err := l.drain(s.scratch)
		s.scratch = b.data
		if err := errors.Join(err, s.convert(sink, l, b)); err != nil {
			return err
		}
	}
	return s.report(sink)
}

// Snapshot passes on what rings that overwrite have kept since the last snapshot.
func (s *Source) Snapshot(sink capture.Sink) error {
	if !s.plan.Overwrite {
		return s.Read(sink)
	}
	batches, err := snapshot(s.lanes)
	if err != nil {
		return err
	}
	s.readNames()
	for i, l := range s.lanes {
		if err := s.convert(sink, l, batches[i]); err != nil {
			return err
		}
	}
	s.nextTable = time.Time{}
	return s.report(sink)
}

// Halt switches the events off. It alone may be called while another goroutine reads.
func (s *Source) Halt() error { return tell(s.channels, unix.PERF_EVENT_IOC_DISABLE) }

// Stop switches the events off, and passes on all that is left.
func (s *Source) Stop(sink capture.Sink) error {
	s.nextTable = time.Time{}
	err := errors.Join(s.Halt(), s.Snapshot(sink))
	for i := 0; i < len(s.lanes) && err == nil; i++ {
		err = s.finish(sink, s.lanes[i])
	}
	return err
}

// Status returns the counts and the fill as of the last read.
func (s *Source) Status() (status capture.Status) {
	for _, l := range s.lanes {
		status.Events += l.ledger.events()
		status.Lost += l.ledger.lost()
		status.Fill = max(status.Fill, l.fill)
	}
	return status
}

// Close gives everything back. The kernel takes some milliseconds over each tracepoint.
func (s *Source) Close() (err error) {
	for _, c := range s.channels {
		err = errors.Join(err, c.close())
	}
	s.channels, s.lanes, s.naming, s.descriptors = nil, nil, nil, nil
	return err
}

func (s *Source) watchRings() (err error) {
	start := time.Now()
	due := start.After(s.nextCount)
	for _, l := range s.lanes {
		if l.watch(); due {
			err = errors.Join(err, l.count())
		}
	}
	if due {
		s.nextCount = start.Add(countingShare * time.Since(start))
	}
	return err
}

// report sends the names and notes that are due.
func (s *Source) report(sink capture.Sink) error {
	if now := time.Now(); s.names.changed && now.After(s.nextTable) {
		table := s.names.table()
		s.nextTable = now.Add(time.Duration(len(table)) * tableByteTime)
		if err := sink.Table(capture.Cmdlines, table); err != nil {
			return err
		}
	}
	if err := sendLines(sink, capture.TGIDs, &s.names.tgids); err != nil {
		return err
	}
	if s.mappings != nil {
		if err := sendLines(sink, capture.Mappings, &s.mappings.unsent); err != nil {
			return err
		}
	}
	return s.notes.send(sink)
}

// sendLines sends those of a table that adds to itself, and forgets them.
func sendLines(sink capture.Sink, table capture.Table, lines *[]byte) error {
	if len(*lines) == 0 {
		return nil
	}
	defer func() { *lines = nil }()
	return sink.Table(table, *lines)
}
