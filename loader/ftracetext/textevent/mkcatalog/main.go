// Mkcatalog writes the catalog of package textevent from the formats in some trace.dat files.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/eventfmt"
)

func main() {
	output := flag.String("o", "catalog.txt", "the file to write")
	flag.Parse()
	text, err := catalogOf(context.Background(), flag.Args())
	if err == nil {
		err = os.WriteFile(*output, []byte(text), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// layout is what the events of one class share.
type layout struct{ system, fields, pattern string }

func catalogOf(ctx context.Context, paths []string) (string, error) {
	trace, err := loader.Open(ctx, paths...)
	if err != nil {
		return "", err
	}
	events, systems := map[layout][]string{}, map[string]string{}
	for _, s := range trace.Streams() {
		for _, t := range s.Types {
			// A system call's text is written by code, and a text cannot tell two events of one name apart.
			format, ok := t.Decoder.(*eventfmt.Format)
			if !ok || t.System == "syscalls" || systems[t.Name] != "" && systems[t.Name] != t.System {
				continue
			}
			var fields []string
			for _, field := range format.Fields() {
				fields = append(fields, field.Name)
			}
			l := layout{t.System, strings.Join(fields, " "), ""}
			if t.System != "ftrace" {
				l.pattern = patternOf(format)
			}
			if systems[t.Name] = t.System; !slices.Contains(events[l], t.Name) {
				events[l] = append(events[l], t.Name)
			}
		}
	}
	var lines []string
	for l := range maps.Keys(events) {
		slices.Sort(events[l])
		line := fmt.Sprintf("%s\t%s\t%s", l.system, strings.Join(events[l], " "), l.fields)
		if l.pattern != "" {
			line += "\t" + l.pattern
		}
		lines = append(lines, line+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), trace.Close()
}
