package diffpanel

import (
	"fmt"
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/diff"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
	"github.com/tracefin/tracefin/widgets/internal/gridview"
)

func duration(name string) query.Column { return query.Column{Name: name, Type: table.Duration} }

// changeRows keeps the report's order, which is by effect.
func changeRows(report *diff.Report) gridview.List {
	list := gridview.List{Headings: []query.Column{
		{Name: "name"}, {Name: "verdict"}, duration("before"), duration("after"), {Name: "%"}, {Name: "measure"},
	}}
	for _, c := range report.Changes {
		value := func(side *diff.Side) model.Value {
			if side.Count == 0 {
				return model.Value{}
			}
			return model.IntValue(int64(c.Value(side)))
		}
		var percent model.Value
		if by := c.Percent(); !math.IsNaN(by) && !math.IsInf(by, 0) {
			percent = model.IntValue(int64(math.Round(by)))
		}
		measure := "median "
		if c.Metric == diff.Total {
			measure = "total "
		}
		list.Rows = append(list.Rows, []model.Value{
			query.Text(c.Name), query.Text(verdict(c)), value(&c.Before), value(&c.After), percent, query.Text(measure + c.Table),
		})
	}
	return list
}

func verdict(c *diff.Change) string {
	switch {
	case c.Before.Count == 0:
		return "only after"
	case c.After.Count == 0:
		return "only before"
	case !c.Tested:
		return "too rare"
	case !c.Significant:
		return "not significant"
	case c.Metric == diff.Total && c.Percent() > 0:
		return "more"
	case c.Metric == diff.Total:
		return "less"
	case c.Percent() > 0:
		return "slower"
	default:
		return "faster"
	}
}

// causeRows says where the extra time of a typical slice went, the most first.
func causeRows(c *diff.Change) gridview.List {
	list := gridview.List{Headings: []query.Column{{Name: "cause"}, duration("extra"), duration("before"), duration("after")}}
	for _, cause := range c.Causes {
		list.Rows = append(list.Rows, []model.Value{
			query.Text(fmt.Sprintf("%s: %s", cause.Kind, cause.Name)),
			model.IntValue(int64(cause.After - cause.Before)), model.IntValue(int64(cause.Before)), model.IntValue(int64(cause.After)),
		})
	}
	return list
}
