package capturetest

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/writer"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
)

type page struct {
	buffer, cpu  int
	data         []byte
	events, lost uint64
	// time never falls within a CPU.
	time uint64
}

// New returns a recorder of the pages of a trace.dat, dealt by time into some rounds.
func New(path string, rounds int) (*Recorder, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	r := &Recorder{}
	if err := r.describe(file); err != nil {
		return nil, err
	}
	pages, err := r.readPages(file)
	slices.SortStableFunc(pages, func(a, b page) int { return cmp.Compare(a.time, b.time) })
	for i := range rounds {
		round := pages[i*len(pages)/rounds : (i+1)*len(pages)/rounds]
		// A recorder reads one CPU after another.
		slices.SortStableFunc(round, func(a, b page) int { return cmp.Or(a.buffer-b.buffer, a.cpu-b.cpu) })
		r.rounds = append(r.rounds, round)
	}
	return r, err
}

var eventName = regexp.MustCompile(`name: (\S+)`)

func (r *Recorder) describe(f *tracedat.File) (err error) {
	r.Machine = capture.Machine{
		BigEndian: f.BigEndian, LongSize: f.LongSize, PageSize: f.PageSize, CPUs: f.CPUs, Uname: f.Uname,
		HeaderPage: string(f.HeaderPage), HeaderEvent: string(f.HeaderEvent),
	}
	r.Catalog = capture.Catalog{
		Uname: f.Uname, Tracers: []string{"function", "function_graph", "nop", "wakeup"}, Clocks: []string{"local", "global", "perf", "mono"},
	}
	for cpu := range f.CPUs {
		r.Catalog.CPUs = append(r.Catalog.CPUs, cpu)
	}
	events := map[string]bool{}
	for _, format := range f.Formats {
		r.Machine.Formats = append(r.Machine.Formats, capture.Format{System: format.System, Text: string(format.Text)})
		if name := eventName.FindSubmatch(format.Text); name != nil && format.System != "ftrace" {
			events[format.System+":"+string(name[1])] = true
		}
	}
	r.Catalog.Events = slices.Sorted(maps.Keys(events))
	r.Tables = map[capture.Table][]byte{capture.Cmdlines: f.Cmdlines}
	for table, read := range map[capture.Table]func() ([]byte, error){capture.Kallsyms: f.Kallsyms, capture.Printk: f.Printk} {
		if read != nil && err == nil {
			r.Tables[table], err = read()
		}
	}
	return err
}

func (r *Recorder) readPages(f *tracedat.File) (pages []page, err error) {
	layout, _ := f.PageLayout()
	for position, b := range writer.BuffersOf(f) {
		described := capture.Buffer{Name: b.Name, Clock: b.Clock, PageSize: b.PageSize}
		for _, cpu := range b.CPUs {
			described.CPUs = append(described.CPUs, cpu.Number)
			var all bytes.Buffer
			if err := cpu.WriteTo(&all); err != nil {
				return nil, err
			}
			var decoded ringbuf.Page
			var latest uint64
			for data := range slices.Chunk(all.Bytes(), b.PageSize) {
				if err := layout.Decode(data, &decoded); err != nil {
					return nil, err
				}
				latest = max(latest, decoded.Time)
				pages = append(pages, page{position, cpu.Number, data, uint64(len(decoded.Records)), decoded.LostCount, latest})
			}
		}
		slices.Sort(described.CPUs)
		r.Buffers = append(r.Buffers, described)
	}
	return pages, nil
}
