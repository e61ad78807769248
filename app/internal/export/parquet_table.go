package export

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tracefin/tracefin/model"
)

// table is the columns that all events have, and then a struct of fields for each
// event. Two events can give one field name different types, so a column for
// each name would have a type that depends on what else was recorded.
type table struct {
	common []*commonColumn
	events []*eventStruct
	kinds  map[*model.EventType]*eventKind
	// columns holds the leaves, in the file's order.
	columns []column
	// fields counts those of all the events.
	fields int
}

// mostFields bounds a table's width: every column takes memory, and time for every row.
const mostFields = 16384

var errTooWide = fmt.Errorf("the events have more than the %d fields that a Parquet export may have: select fewer kinds of event", mostFields)

// eventStruct is the fields of the events of one name, whichever stream they are of.
type eventStruct struct {
	system, name string
	fields       []*fieldColumn
	// inBatch lists its rows among those being written.
	inBatch []batchRow
}

// batchRow has all that a field's column needs, so that the rows themselves stay out of the processor's cache.
type batchRow struct {
	row     int
	kind    *eventKind
	payload []byte
}

// eventKind tells where one stream's event type keeps its struct's fields.
type eventKind struct {
	event   *eventStruct
	decoder model.Decoder
	// positions is indexed like the struct's fields, as far as the type has them.
	// It holds -1 for one that the type lacks.
	positions []int
	// places is indexed likewise.
	places []model.Place
}

// schema also lists the columns.
func (t *table) schema() *parquet.Schema {
	root := newOrderedGroup()
	for _, c := range t.common {
		root.add(c.node, c.name)
		t.columns = append(t.columns, c)
	}
	for _, event := range t.events {
		group := newOrderedGroup()
		for _, field := range event.fields {
			if field.shape != 0 {
				group.add(field.shape.node(), field.name)
				t.columns = append(t.columns, field)
			}
		}
		if len(group.fields) > 0 {
			root.add(parquet.Optional(group), event.name, event.system+"_"+event.name)
		}
	}
	return parquet.NewSchema("events", root)
}

// orderedGroup keeps its fields in the order that they were added in.
type orderedGroup struct {
	parquet.Group
	// taken is in lower case, since SQL does not tell cases apart.
	taken map[string]bool
	// tried counts the numbers that each name has had, so that none is tried twice.
	tried  map[string]int
	fields []parquet.Field
}

func newOrderedGroup() *orderedGroup {
	return &orderedGroup{Group: parquet.Group{}, taken: map[string]bool{}, tried: map[string]int{}}
}

var notInName = regexp.MustCompile(`\W`)

// add uses the first of some names that is free, or else numbers the last.
func (g *orderedGroup) add(node parquet.Node, names ...string) {
	for i := 0; ; i++ {
		name := cmp.Or(notInName.ReplaceAllString(names[min(i, len(names)-1)], "_"), "_")
		if i >= len(names) {
			stem := strings.ToLower(name)
			g.tried[stem]++
			name = fmt.Sprintf("%s_%d", name, g.tried[stem]+1)
		}
		if !g.taken[strings.ToLower(name)] {
			g.Group[name], g.taken[strings.ToLower(name)] = node, true
			g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
			return
		}
	}
}

func (g *orderedGroup) Fields() []parquet.Field { return g.fields }
