package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
)

// Findings prints the first so many, or all for 0, as "text", "jsonl" or "markdown". sets are those that were searched.
func Findings(to io.Writer, format string, top int, sets []*tables.Set, found []findings.Finding) error {
	shown := found
	if top > 0 {
		shown = found[:min(len(found), top)]
	}
	var text []byte
	if format == "jsonl" {
		for i := range shown {
			text = appendFindingJSON(text, &shown[i])
		}
		_, err := to.Write(text)
		return err
	}
	plain, code := model.Printable, func(command string) string { return command }
	if format == "markdown" {
		plain, code = escape.Markdown, func(command string) string { return "`" + command + "`" }
	}
	for i, f := range shown {
		number := fmt.Sprint(i+1, ". ")
		indent, unit := strings.Repeat(" ", len(number)), f.Set.Stream.Unit
		text = fmt.Appendf(text, "%s%s: %s\n%s", number, f.Kind, plain(f.Summary), indent)
		if from, to := unit.Format(f.From), unit.Format(f.To); f.PID > model.Idle {
			text = fmt.Appendln(text, code(fmt.Sprintf("tracefin why --pid %d --from %s --to %s", f.PID, from, to)))
		} else {
			text = fmt.Appendln(text, "From", from, "to", to)
		}
	}
	if len(found) == 0 {
		text = fmt.Appendln(text, findings.Healthy)
	} else if len(shown) < len(found) {
		text = fmt.Appendf(text, "\n%d more are left out: see --top.\n", len(found)-len(shown))
	}
	if unseen := findings.Unseen(sets); unseen != "" {
		text = fmt.Appendf(text, "\n%s\n", plain(unseen))
	}
	if format == "markdown" {
		var origins []string
		for _, set := range sets {
			origins = append(origins, plain(why.Origin(set)))
		}
		text = fmt.Appendf(text, "\n%s\n", strings.Join(slices.Compact(origins), "; "))
	}
	_, err := to.Write(text)
	return err
}

func appendFindingJSON(dst []byte, f *findings.Finding) []byte {
	dst = escape.JSON(fmt.Appendf(dst, `{"kind":%q,"summary":`, f.Kind), f.Summary)
	dst = escape.JSON(fmt.Appendf(dst, `,"from":%d,"to":%d,"pid":%d,"comm":`, f.From, f.To, f.PID), f.Comm)
	dst = escape.JSON(fmt.Appendf(dst, `,"cost":%d,"count":%d,"stream":`, f.Cost, f.Count), f.Set.Stream.Name)
	return append(dst, "}\n"...)
}
