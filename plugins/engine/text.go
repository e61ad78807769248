package engine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Clock says how the times of one stream's tables read.
type Clock struct {
	Unit model.Unit
	// Offset is how far the user has shifted the stream.
	Offset model.Time
}

// CellText returns a cell as printable text.
func (c Clock) CellText(cell plugins.Cell) string {
	switch cell.Kind {
	case plugins.CountCell:
		return humanize.Comma(cell.Number)
	case plugins.DurationCell:
		return c.Unit.FormatDuration(model.Time(cell.Number))
	case plugins.TimeCell:
		return c.Unit.Format(model.Time(cell.Number).Add(c.Offset))
	case plugins.ShareCell:
		if cell.Share > 0 && cell.Share < 0.0005 {
			return "< 0.1 %"
		}
		return fmt.Sprintf("%.1f %%", 100*cell.Share)
	default:
		return model.Printable(cell.Text)
	}
}

// CompareCells orders the cells of one column.
func CompareCells(a, b plugins.Cell) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Share, b.Share), cmp.Compare(a.Text, b.Text))
}

// IsNumeric reports whether a table's column is set to the right.
func IsNumeric(table *plugins.Table, column int) bool {
	return len(table.Rows) > 0 && table.Rows[0].Cells[column].Kind != plugins.TextCell
}

// AnswerText lays an answer out in printable lines, for a fixed-width font.
func (c Clock) AnswerText(answer plugins.Answer) string {
	var parts []string
	if answer.Text != "" {
		parts = append(parts, printableLines(answer.Text))
	}
	for i := range answer.Tables {
		parts = append(parts, c.tableText(&answer.Tables[i]))
	}
	return strings.Join(parts, "\n")
}

func printableLines(text string) (printable string) {
	for line := range strings.Lines(text) {
		printable += model.Printable(strings.TrimSuffix(line, "\n")) + "\n"
	}
	return printable
}

func (c Clock) tableText(table *plugins.Table) string {
	lines, widths := make([][]string, len(table.Rows)+1), make([]int, len(table.Columns))
	for column, title := range table.Columns {
		for i := range lines {
			text := model.Printable(title)
			if i > 0 {
				text = c.CellText(table.Rows[i-1].Cells[column])
			}
			lines[i], widths[column] = append(lines[i], text), max(widths[column], uniseg.StringWidth(text))
		}
	}
	var text strings.Builder
	text.WriteString(printableLines(table.Title) + printableLines(table.Note))
	for _, cells := range lines {
		for column, cell := range cells {
			if padding := strings.Repeat(" ", widths[column]-uniseg.StringWidth(cell)); IsNumeric(table, column) {
				cells[column] = padding + cell
			} else {
				cells[column] = cell + padding
			}
		}
		text.WriteString(strings.TrimRight("  "+strings.Join(cells, "  "), " ") + "\n")
	}
	return text.String()
}
