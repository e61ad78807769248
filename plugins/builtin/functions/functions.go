// Package functions is the analysis of function calls, which it draws as a flame chart.
package functions

import (
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
)

const name = "functions"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "Function calls as a flame chart, with self and total times", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{tables.Whole: {Name: "call"}, tables.Partial: {Name: "call that the trace holds part of", Hatched: true}}

func attach(s plugins.Stream) error {
	if present.Lanes(s, name, styles) {
		decorate(s)
		present.Summary{
			Title: "Functions", Columns: []string{"Function", "Calls", "Self", "Total", "Longest"}, Note: "Times include sleep. Self leaves out the traced calls within.",
			From: s.Tables().Tables[tables.Slices], Where: present.OfOrigin(tables.Function), Name: "name", Extra: "self", Total: "total", Worst: "dur",
		}.Offer(s)
	}
	return nil
}
