package report

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/why"
)

// whyRows is the length of the tables for people.
const whyRows = 12

// Why answers some questions as one, as "text", "json" or "markdown".
func Why(ctx context.Context, to io.Writer, format string, walker *why.Walker, questions []why.Question) error {
	answer, err := walker.Explain(ctx, questions...)
	if err != nil {
		return err
	}
	clock, report := engine.Clock{Unit: answer.Unit()}, answer.Report(whyRows)
	switch format {
	case "json":
		return writeWhyJSON(ctx, to, answer, walker, questions)
	case "markdown":
		_, err = io.WriteString(to, markdownOf(clock, report)+"\n"+escape.Markdown(answer.Heading(0))+"\n")
	default:
		report.Text = model.Printable(report.Text)
		_, err = io.WriteString(to, clock.AnswerText(report)+"\n"+model.Printable(answer.Heading(0))+"\n")
	}
	return err
}

// writeWhyJSON walks the path again, since it can be too long to keep.
func writeWhyJSON(ctx context.Context, to io.Writer, a *why.Answer, walker *why.Walker, questions []why.Question) error {
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	line := escape.JSON(fmt.Appendf(nil, `{"pid":%d,"comm":`, a.PID), a.Comm)
	line = escape.JSON(fmt.Appendf(line, `,"from":%d,"to":%d,"count":%d,"time":%d,"summary":`, a.From, a.To, a.Count, a.Time), a.Summary)
	line = appendJSONList(append(line, `,"causes":`...), '[', a.Causes, func(dst []byte, c why.Cause) []byte {
		return fmt.Appendf(escape.JSON(fmt.Appendf(dst, `{"kind":%q,"name":`, c.Kind), c.Name), `,"pid":%d,"time":%d}`, c.PID, c.Time)
	})
	line = appendStacksJSON(line, a.Stacks)
	_, _ = out.Write(append(line, `,"path":[`...))
	separator := ""
	for _, q := range questions {
		err := walker.Path(ctx, q, func(s *why.Segment) {
			line = escape.JSON(fmt.Appendf(line[:0], `%s{"from":%d,"to":%d,"pid":%d,"comm":`, separator, s.From, s.To, s.PID), s.Comm)
			if line, separator = escape.JSON(fmt.Appendf(line, `,"kind":%q,"name":`, s.Kind), s.Name), ","; s.CPU >= 0 {
				line = fmt.Appendf(line, `,"cpu":%d`, s.CPU)
			}
			if why.Priority(s.Priority) != "" {
				line = fmt.Appendf(line, `,"prio":%d`, s.Priority)
			}
			_, _ = out.Write(append(line, '}'))
		})
		if err != nil {
			return err
		}
	}
	line = appendJSONList(append(line[:0], `],"missing":`...), '[', a.Missing, escape.JSON[string])
	_, err := out.Write(append(line, "}\n"...))
	return cmp.Or(err, out.Flush())
}
