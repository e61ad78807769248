package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// InfoText describes an indexed view for people.
func InfoText(view *stream.View) ([]byte, error) {
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	var text strings.Builder
	text.WriteString(describe.View(view) + "\n")
	for _, s := range view.Streams() {
		fmt.Fprintf(&text, "\nstream %s\n", model.Printable(s.Name))
		for _, fact := range describe.Stream(view, s) {
			fmt.Fprintf(&text, "  %s\t%s\n", model.Printable(fact.Name), model.Printable(fact.Value))
		}
		counts := view.TypeCounts(s)
		if len(counts) > 0 {
			text.WriteString("  events by type\n")
		}
		for _, count := range counts {
			width := len(humanize.Comma(counts[0].Events))
			fmt.Fprintf(&text, "    %*s  %s\n", width, humanize.Comma(count.Events), model.Printable(count.Type.FullName()))
		}
	}
	if _, err := table.Write([]byte(text.String())); err != nil {
		return nil, err
	}
	err := table.Flush()
	return out.Bytes(), err
}

type infoJSON struct {
	Events  int64        `json:"events"`
	Lost    int64        `json:"lost"`
	Streams []streamJSON `json:"streams"`
}

type streamJSON struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Events int64  `json:"events"`
	Lost   int64  `json:"lost"`
	Losses int64  `json:"losses"`
	Clock  string `json:"clock"`
	Unit   string `json:"unit"`
	CPUs   []int  `json:"cpus"`
	// First and Last are null for a stream with no rows.
	First   *model.Time       `json:"first"`
	Last    *model.Time       `json:"last"`
	Counts  map[string]int64  `json:"counts"`
	Details map[string]string `json:"details"`
}

// InfoJSON describes an indexed view for programs.
func InfoJSON(view *stream.View) ([]byte, error) {
	all := view.Totals()
	info := infoJSON{Events: all.Events, Lost: all.Lost, Streams: []streamJSON{}}
	for _, s := range view.Streams() {
		totals := view.StreamTotals(s)
		one := streamJSON{
			Name: s.Name, File: s.File, Events: totals.Events, Lost: totals.Lost, Losses: totals.Losses,
			Clock: s.Clock, Unit: s.Unit.String(), CPUs: []int{}, Counts: map[string]int64{}, Details: map[string]string{},
		}
		if !totals.Span.Empty() {
			one.First, one.Last = &totals.Span.First, &totals.Span.Last
		}
		for _, cpu := range s.CPUs {
			one.CPUs = append(one.CPUs, cpu.Number)
		}
		for _, count := range view.TypeCounts(s) {
			one.Counts[count.Type.FullName()] += count.Events
		}
		for _, detail := range s.Details {
			one.Details[detail.Name] = detail.Value
		}
		info.Streams = append(info.Streams, one)
	}
	text, err := json.Marshal(info)
	return append(escape.Marshalled(nil, text), '\n'), err
}
