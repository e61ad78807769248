package report

import (
	"strings"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
)

// markdownOf lays an answer out as a paragraph and tables.
func markdownOf(clock engine.Clock, answer plugins.Answer) string {
	var text strings.Builder
	text.WriteString(escape.Markdown(answer.Text) + "\n")
	for i := range answer.Tables {
		table := &answer.Tables[i]
		if table.Title != "" {
			text.WriteString("\n**" + escape.Markdown(table.Title) + "**\n")
		}
		text.WriteString("\n| " + strings.Join(table.Columns, " | ") + " |\n|")
		for column := range table.Columns {
			if engine.IsNumeric(table, column) {
				text.WriteString("--:|")
			} else {
				text.WriteString("---|")
			}
		}
		for _, row := range table.Rows {
			text.WriteString("\n|")
			for _, cell := range row.Cells {
				text.WriteString(" " + escape.Markdown(clock.CellText(cell)) + " |")
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}
