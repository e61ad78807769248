//go:build linux

package recorder

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

func (h host) machine(formats []capture.Format) (capture.Machine, error) {
	cpus, err := h.top.CPUs()
	if err != nil {
		return capture.Machine{}, err
	}
	// A kernel without these is recorded as text, which has no use for them.
	page, _ := h.top.ReadFile("events/header_page")
	entry, _ := h.top.ReadFile("events/header_event")
	layout, err := h.top.Layout()
	if err != nil {
		layout = tracefs.OwnLayout()
	}
	return capture.Machine{
		BigEndian: layout.BigEndian, LongSize: layout.LongSize, PageSize: os.Getpagesize(), CPUs: slices.Max(cpus) + 1,
		Uname: uname(), HeaderPage: string(page), HeaderEvent: string(entry), Formats: formats,
	}, nil
}

// availableEvents lists events as SYSTEM:EVENT.
func (h host) availableEvents() ([]string, error) {
	names, err := h.top.Words("available_events")
	names = append(names, markerEvent)
	slices.Sort(names)
	return slices.Compact(names), err
}

// formatSet gathers the formats of the events that can occur.
type formatSet struct {
	list []capture.Format
	text map[string]string
	// symbolic is set if any event that was asked for prints an address as a symbol.
	symbolic bool
}

var printsSymbol = regexp.MustCompile(`%p[sSfFB]`)

func (s *formatSet) add(top tracefs.Dir, e event) error {
	if _, have := s.text[e.name]; have {
		return nil
	}
	text, err := top.ReadFile(e.file("format"))
	if err != nil {
		return err
	}
	if s.text == nil {
		s.text = map[string]string{}
	}
	s.text[e.name] = string(text)
	s.list = append(s.list, capture.Format{System: e.system(), Text: string(text)})
	return nil
}

func (s *formatSet) addPicked(top tracefs.Dir, events []event) error {
	for _, e := range events {
		if err := s.add(top, e); err != nil {
			return err
		}
		s.symbolic = s.symbolic || printsSymbol.MatchString(s.text[e.name])
	}
	return nil
}

// addFtrace adds the formats of tracers, markers and stacks, which need no enabling.
func (s *formatSet) addFtrace(top tracefs.Dir) {
	names, _ := top.List("events/ftrace")
	for _, name := range names {
		// Not every name is an event's.
		_ = s.add(top, event{name: "ftrace:" + name})
	}
}

// hidesAddresses reports whether kallsyms is empty, or has zeros for addresses.
func hidesAddresses(kallsyms []byte) bool {
	for line := range bytes.Lines(kallsyms) {
		if rest := bytes.TrimLeft(line, "0"); len(rest) > 0 && rest[0] != ' ' {
			return false
		}
	}
	return true
}

var idLine = regexp.MustCompile(`(?m)^ID: (\d+)$`)

func formatID(format string) (int, error) {
	match := idLine.FindStringSubmatch(format)
	if match == nil {
		return 0, errors.New("the format has no ID")
	}
	return strconv.Atoi(match[1])
}
