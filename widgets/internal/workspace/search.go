package workspace

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// Mode is how a search compares.
type Mode string

// The modes, by the words that the user picks them by.
const (
	Contains Mode = "contains"
	Equals   Mode = "is"
	Matches  Mode = "regex"
	Lacks    Mode = "lacks"
)

// Search is what to look for in the list.
type Search struct {
	Text string
	// Column is a column's name. Empty stands for the task, the event and the info.
	Column string
	Mode   Mode
}

// cellEnd parts the cells of a search in several columns. Text from a trace
// ends at its first zero, so it holds none.
const cellEnd = "\x00"

// Check reports a regular expression that is wrong.
func (s Search) Check() error {
	_, err := s.matcher()
	return err
}

func (s Search) matcher() (func([]byte) bool, error) {
	if s.Column == painter.TimeColumn && s.Mode != Matches {
		s.Text = strings.ReplaceAll(s.Text, " ", "")
	}
	wanted := []byte(s.Text)
	anyCell := func(test func([]byte) bool) func([]byte) bool {
		return func(cells []byte) bool {
			for cell := range bytes.SplitSeq(cells, []byte(cellEnd)) {
				if test(cell) {
					return true
				}
			}
			return false
		}
	}
	switch s.Mode {
	case Equals:
		return anyCell(func(cell []byte) bool { return bytes.Equal(cell, wanted) }), nil
	case Matches:
		pattern, err := regexp.Compile(s.Text)
		if err != nil {
			return func([]byte) bool { return false }, err
		}
		return anyCell(pattern.Match), nil
	default:
		// Text with no capitals matches either case.
		anyCase := s.Text == strings.ToLower(s.Text)
		return func(cells []byte) bool {
			if anyCase {
				lowerASCII(cells)
			}
			return bytes.Contains(cells, wanted) != (s.Mode == Lacks)
		}, nil
	}
}

func lowerASCII(text []byte) {
	for i, b := range text {
		if b-'A' < 26 {
			text[i] = b + 'a' - 'A'
		}
	}
}

func (s Search) cells(label func(*stream.Stream) string, wording painter.Wording) stream.Formatter {
	if s.Column == painter.StreamColumn {
		return func(dst []byte, row *stream.Row) []byte { return append(dst, label(row.Stream)...) }
	}
	names := []string{s.Column}
	if s.Column == "" {
		names = []string{painter.TaskColumn, "event", painter.InfoColumn}
	}
	columns := slices.DeleteFunc(painter.Columns(), func(c painter.Column) bool { return !slices.Contains(names, c.Name) })
	if last := &columns[len(columns)-1]; last.Name == painter.InfoColumn {
		last.Text = wording.AppendText
	}
	return func(dst []byte, row *stream.Row) []byte {
		for i := range columns {
			if i > 0 {
				dst = append(dst, cellEnd...)
			}
			dst = columns[i].Text(dst, row)
		}
		return dst
	}
}

// in returns the hits in a view of one stream.
func (s Search) in(view *stream.View, label string, wording painter.Wording) *stream.View {
	match, _ := s.matcher() // A wrong one, which Check reports, matches nothing.
	return view.Find(s.cells(func(*stream.Stream) string { return label }, wording), match)
}

// Hit returns what tells the rows that the search matches, or nil. It may be
// called from any goroutine.
func (w *Workspace) Hit() func(*stream.Row) bool {
	if w.Search.Text == "" {
		return nil
	}
	labels := map[*stream.Stream]string{}
	for _, entry := range w.Entries {
		labels[entry.Source] = entry.Label
	}
	cells := w.Search.cells(func(s *stream.Stream) string { return labels[s] }, w.wording())
	match, _ := w.Search.matcher()
	return func(row *stream.Row) bool { return match(cells(nil, row)) }
}

// Step is the outcome of [NextHit].
type Step struct {
	// Waiting is set if the search has not got far enough to tell.
	Waiting bool
	// Row is nil if there is no hit at all. Number counts from 0.
	Row    *stream.Row
	Number int64
}

// NextHit returns the hit after a row, or before it, and goes round at the ends.
// With stay, the row itself counts. With no row it starts from the top. It may
// decode blocks.
func NextHit(hits *stream.View, from *stream.Row, backwards, stay bool) Step {
	complete, number := hits.Progress() == 1, int64(0)
	if from != nil {
		var known bool
		if number, known = hits.RowNumber(*from); !known {
			return Step{Waiting: true}
		}
		if rows := hits.Rows(number, 1); !backwards && !stay && len(rows) > 0 && rows[0].Same(from) {
			number++
		}
	}
	if backwards {
		number--
	}
	if count := hits.RowCount(); number < 0 || number >= count {
		if !complete || count == 0 {
			return Step{Waiting: !complete}
		}
		number = (number + count) % count
	}
	if rows := hits.Rows(number, 1); len(rows) > 0 {
		return Step{Row: &rows[0], Number: number}
	}
	return Step{}
}
