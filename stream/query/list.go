package query

import (
	"context"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// List returns a row for each of [Catalog.Tables]: its name, the number of its rows that
// some selections pick, its columns, and what a row is. The number is not known where
// a selection means nothing for the table.
func (c *Catalog) List(ctx context.Context, selections ...model.Selection) (Result, error) {
	list := &Page{columns: []Column{{Name: "table", Type: table.Text}, {Name: "rows"}, {Name: "columns", Type: table.Text}, {Name: "about", Type: table.Text}}}
	byType, err := c.countEvents(ctx, selections)
	if err != nil {
		return nil, err
	}
	for _, t := range c.Tables() {
		var count model.Value
		if events, ok := t.rows.(*eventRows); ok {
			count = model.IntValue(byType[events.fullName])
		} else if narrow, ignored := t.Select(selections...); len(ignored) == 0 {
			n, err := narrow.Count(ctx)
			if count = model.IntValue(n); err != nil {
				return nil, err
			}
		}
		list.values = append(list.values, []model.Value{Text(t.Name), count, Text(strings.Join(ColumnNames(t.Columns()), " ")), Text(t.About)})
	}
	return list, nil
}

// countEvents counts them by their types' full names, and all of them under "", in at most one pass.
func (c *Catalog) countEvents(ctx context.Context, selections []model.Selection) (map[string]int64, error) {
	events, _ := c.byName["event"].Select(selections...)
	view := events.rows.(*eventRows).viewWithin(&events.limits) //nolint:forcetypeassert // No other table gets that name.
	if err := view.Index(ctx); err != nil {
		return nil, err
	}
	byType := map[string]int64{"": view.Totals().Events}
	for _, s := range view.Streams() {
		for _, counted := range view.TypeCounts(s) {
			byType[counted.Type.FullName()] += counted.Events
		}
	}
	return byType, nil
}
