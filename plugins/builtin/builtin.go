// Package builtin lists the plugins that come with tracefin.
package builtin

import (
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/causes"
	"github.com/tracefin/tracefin/plugins/builtin/disk"
	"github.com/tracefin/tracefin/plugins/builtin/functions"
	"github.com/tracefin/tracefin/plugins/builtin/irq"
	"github.com/tracefin/tracefin/plugins/builtin/kvm"
	"github.com/tracefin/tracefin/plugins/builtin/locks"
	"github.com/tracefin/tracefin/plugins/builtin/markers"
	"github.com/tracefin/tracefin/plugins/builtin/noise"
	"github.com/tracefin/tracefin/plugins/builtin/power"
	"github.com/tracefin/tracefin/plugins/builtin/scheduler"
	"github.com/tracefin/tracefin/plugins/builtin/stacks"
	"github.com/tracefin/tracefin/plugins/builtin/syscalls"
	"github.com/tracefin/tracefin/plugins/internal/fold"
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
		disk.Plugin(),
		locks.Plugin(),
	}
}

// Fold starts the folds that fill the canonical tables. They run whichever plugins are
// on, since the critical path, the findings and other plugins read those too.
func Fold(c *fold.Context) {
	for _, start := range []func(*fold.Context){
		scheduler.Fold, irq.Fold, causes.Fold, disk.Fold, locks.Fold, syscalls.Fold, functions.Fold, stacks.Fold, power.Fold, markers.Fold, kvm.Fold, noise.Fold,
	} {
		start(c)
	}
}
