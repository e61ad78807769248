package tools_test

import (
	"fmt"
	"log"

	"github.com/tracefin/tracefin/plugins/internal/example"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/tools"
)

func ExampleCount() {
	plugin, err := tools.Count("block:block_rq_issue", "rwbs")
	if err != nil {
		log.Fatal(err)
	}
	t, streams := example.Open("all-events.dat")
	for _, row := range plugintest.Run(t, plugin, streams...).Table("Count of block_rq_issue by rwbs").Rows[:3] {
		fmt.Println(row.Cells[0].Text, row.Cells[1].Number)
	}
	// Output:
	// WSM 18
	// FF 4
	// RM 2
}
