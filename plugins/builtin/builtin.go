// Package builtin lists the plugins that come with tracefin.
package builtin

import (
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/functions"
	"github.com/tracefin/tracefin/plugins/internal/irq"
	"github.com/tracefin/tracefin/plugins/internal/kvm"
	"github.com/tracefin/tracefin/plugins/internal/markers"
	"github.com/tracefin/tracefin/plugins/internal/noise"
	"github.com/tracefin/tracefin/plugins/internal/power"
	"github.com/tracefin/tracefin/plugins/internal/stacks"
	"github.com/tracefin/tracefin/plugins/internal/syscalls"
	"github.com/tracefin/tracefin/plugins/sched"
)

// All returns the built-in plugins, in the order that they run in.
func All() []*plugins.Plugin {
	return []*plugins.Plugin{
		sched.Plugin(),
		irq.Plugin(),
		syscalls.Plugin(),
		functions.Plugin(),
		stacks.Plugin(),
		power.Plugin(),
		markers.Plugin(),
		kvm.Plugin(),
		noise.Plugin(),
	}
}
