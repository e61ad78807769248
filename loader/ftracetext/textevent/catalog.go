package textevent

import (
	_ "embed"
	"strings"
	"sync"
)

//go:generate go run ./mkcatalog -o catalog.txt ../../../testdata/all-events.dat ../../../testdata/all-events-6.12.dat ../../../testdata/kvm.dat

// catalogText says how the kernels that testdata was recorded on print their events.
// Each line has, between tabs: a system, some events, their binary fields, and their pattern if they have one.
//
//go:embed catalog.txt
var catalogText string

// catalog holds the lines of each event, one for each way in which it is printed.
var catalog = sync.OnceValue(func() map[string][]string {
	lines := map[string][]string{}
	for line := range strings.Lines(catalogText) {
		for name := range strings.FieldsSeq(strings.SplitN(line, "\t", 3)[1]) {
			lines[name] = append(lines[name], strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
})

// description is what is known of an event before any text of it is seen.
type description struct {
	system   string
	patterns []pattern
	// binary lists the fields of its binary form, on any kernel.
	binary []string
}

func catalogued(name string) (d description) {
	for _, line := range catalog()[name] {
		columns := strings.SplitN(line, "\t", 4)
		d.system, d.binary = columns[0], append(d.binary, strings.Fields(columns[2])...)
		d.patterns = append(d.patterns, patterns(columns[3:]...)...)
	}
	return d
}
