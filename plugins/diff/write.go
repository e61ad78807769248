package diff

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
)

// JSONLines returns an object for each change. A side that lacks the name is null.
func (r *Report) JSONLines() (out []byte) {
	for _, c := range r.Changes {
		out = escape.JSON(append(out, `{"table":`...), c.Table)
		out = escape.JSON(append(out, `,"name":`...), c.Name)
		out = fmt.Appendf(out, `,"metric":"%s","before":%s,"after":%s,"significant":%t,"before_count":%d,"after_count":%d`,
			c.Metric, c.jsonValue(&c.Before), c.jsonValue(&c.After), c.Significant, c.Before.Count, c.After.Count)
		for i, cause := range c.Causes {
			out = escape.JSON(append(out, []string{`,"causes":[{"kind":`, `,{"kind":`}[min(i, 1)]...), string(cause.Kind))
			out = fmt.Appendf(escape.JSON(append(out, `,"name":`...), cause.Name), `,"before":%d,"after":%d}`, cause.Before, cause.After)
		}
		if len(c.Causes) > 0 {
			out = append(out, ']')
		}
		out = append(out, "}\n"...)
	}
	return out
}

func (c *Change) jsonValue(side *Side) string {
	if side.Count == 0 {
		return "null"
	}
	return strconv.FormatInt(int64(c.Value(side)), 10)
}

// section is a sentence, and maybe a table below it. Its first row is the heading.
type section struct {
	sentence string
	rows     [][]string
	// names is the number of columns of text, which come before the numbers.
	names int
}

// maxListed bounds each list for people.
const maxListed = 30

// Summary returns the outcome in a sentence or two.
func (r *Report) Summary() string {
	tested, significant := r.Count(func(c *Change) bool { return c.Tested }), r.Count(func(c *Change) bool { return c.Significant })
	var text string
	switch {
	case tested == 0:
		return "The traces have nothing in common that occurs often enough to be compared."
	case significant == 0:
		text = "No significant change in " + describe.Count(int64(tested), "comparison") + "."
	default:
		text = describe.Count(int64(significant), "significant change") + " in " + describe.Count(int64(tested), "comparison") + "."
	}
	if rare := r.Count(func(c *Change) bool { return !c.Tested && !c.OneSided() }); rare > 0 {
		text += fmt.Sprintf(" Too rare to judge: %d more.", rare)
	}
	return text
}

func (r *Report) sections() []section {
	changed := section{r.Summary(), [][]string{{"table", "name", "metric", "before", "after", "change", "rows before", "rows after"}}, 3}
	oneSided := section{"In one run only:", [][]string{{"table", "name", "run", "rows", "total"}}, 3}
	var causes []section
	for _, c := range r.Changes {
		switch {
		case c.Significant:
			changed.rows = append(changed.rows, []string{
				c.Table, c.Name, strings.TrimSuffix(string(c.Metric), "_dur"), r.Unit.FormatDuration(c.Value(&c.Before)), r.Unit.FormatDuration(c.Value(&c.After)),
				percentText(c.Percent()), fmt.Sprint(c.Before.Count), fmt.Sprint(c.After.Count),
			})
		case c.OneSided():
			run, side := "before", &c.Before
			if side.Count == 0 {
				run, side = "after", &c.After
			}
			oneSided.rows = append(oneSided.rows, []string{c.Table, c.Name, run, fmt.Sprint(side.Count), r.Unit.FormatDuration(side.Total)})
		}
		if len(c.Causes) > 0 {
			causes = append(causes, r.causeSection(c))
		}
	}
	all := slices.Concat(changed.cut(), causes)
	if len(oneSided.rows) > 1 {
		all = append(all, oneSided.cut()...)
	}
	for _, note := range r.Notes {
		all = append(all, section{sentence: note})
	}
	return all
}

func percentText(percent float64) string {
	if math.IsInf(percent, 0) {
		return "from 0"
	}
	return fmt.Sprintf("%+.1f %%", percent)
}

func (s section) cut() []section {
	more := len(s.rows) - 1 - maxListed
	if more <= 0 {
		return []section{s}
	}
	s.rows = s.rows[:1+maxListed]
	return []section{s, {sentence: fmt.Sprintf("And %d more, which jsonl lists.", more)}}
}

// causeSection leaves out the causes that account for little of the change.
func (r *Report) causeSection(c *Change) section {
	const share = 20
	s := section{"Where the time of a typical " + c.Name + " went:", [][]string{{"kind", "name", "before", "after", "change"}}, 2}
	for _, cause := range c.Causes {
		if change := cause.After - cause.Before; max(change, -change)*share >= c.After.Median-c.Before.Median && len(s.rows) <= maxListed {
			text := r.Unit.FormatDuration(change)
			if change > 0 {
				text = "+" + text
			}
			s.rows = append(s.rows, []string{string(cause.Kind), cause.Name, r.Unit.FormatDuration(cause.Before), r.Unit.FormatDuration(cause.After), text})
		}
	}
	return s
}

// Text returns the significant and the one-sided changes, for a terminal.
func (r *Report) Text() []byte {
	var out bytes.Buffer
	for _, s := range r.sections() {
		if out.WriteString("\n" + model.Printable(s.sentence) + "\n"); len(s.rows) < 2 {
			continue
		}
		columns := make([]query.Column, len(s.rows[0]))
		for i, name := range s.rows[0] {
			columns[i].Name = name
		}
		printer := query.NewPrinter(&out, query.Aligned, query.Format{}, columns)
		printer.AlignRight(s.names)
		for _, row := range s.rows[1:] {
			printer.Print(func(column int) model.Value { return query.Text(row[column]) })
		}
		_ = printer.Close() // A buffer takes anything.
	}
	return out.Bytes()[1:]
}

// Markdown returns what [Report.Text] does, for a review or a CI job's summary.
func (r *Report) Markdown() []byte {
	var out bytes.Buffer
	for _, s := range r.sections() {
		if out.WriteString("\n" + markdownText(s.sentence) + "\n"); len(s.rows) < 2 {
			continue
		}
		out.WriteString("\n")
		for i, row := range s.rows {
			for _, cell := range row {
				out.WriteString("| " + markdownText(cell) + " ")
			}
			if out.WriteString("|\n"); i == 0 {
				out.WriteString(strings.Repeat("|---", s.names) + strings.Repeat("|--:", len(row)-s.names) + "|\n")
			}
		}
	}
	return out.Bytes()[1:]
}

// markdownText keeps a name from becoming markup, a link or the end of a cell.
func markdownText(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(model.Printable(text), "://", ":\u200b//") {
		if strings.ContainsRune("\\`*_[]<>|~&!#$@", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
