package script_test

import (
	"fmt"

	"github.com/tracefin/tracefin/plugins/internal/example"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/script"
)

func ExampleLoad() {
	plugin := script.Load("testdata/size.star")
	fmt.Println(plugin.Name+":", plugin.About)

	t, streams := example.Open("all-events.dat")
	for _, e := range plugintest.Run(t, plugin, streams...).Events("event == block_rq_issue && nr_sector > 128") {
		fmt.Println(e.Comm, e.Decoration.Notes)
	}
	// Output:
	// size: Tells the size of each disk request.
	// kworker/u4:0 [98 KiB]
	// cat [98 KiB]
}
