// Package builtin lists the plugins that come with tracefin.
package builtin

import (
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/sched"
)

// All returns the built-in plugins, in the order that they run in.
func All() []*plugins.Plugin {
	return []*plugins.Plugin{
		sched.Plugin(),
	}
}
