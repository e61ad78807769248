package builtin_test

import (
	"fmt"

	"github.com/tracefin/tracefin/plugins/builtin"
)

func ExampleAll() {
	for _, plugin := range builtin.All() {
		fmt.Println(plugin.Name)
	}
	// Output:
	// sched
	// irq
	// syscalls
	// functions
	// stacks
	// power
	// markers
	// kvm
	// noise
	// io
	// locks
}
