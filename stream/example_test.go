package stream_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// ticks is a source of one block, with an event of task 42 at each time.
type ticks []model.Time

func (ticks) Blocks() int { return 1 }

func (times ticks) Decode(_ int, into *stream.Block) error {
	for _, t := range times {
		into.Add(t, 0, 42, 0, 0)
	}
	return nil
}

func Example() {
	top := &stream.Stream{
		Name:  "top",
		Types: []*model.EventType{{Name: "tick"}},
		Tasks: stream.NewTasks(map[model.PID]string{42: "bash"}),
		CPUs:  []stream.CPU{{Number: 0, Source: ticks{10, 30}}, {Number: 1, Source: ticks{20}}},
	}
	view := stream.NewView([]*stream.Stream{top}, stream.Options{})
	err := view.Write(context.Background(), os.Stdout, func(dst []byte, row *stream.Row) []byte {
		return fmt.Appendln(dst, row.Time, "CPU", row.CPU, row.Comm, row.Type.Name)
	}, nil)
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// 10 CPU 0 bash tick
	// 20 CPU 1 bash tick
	// 30 CPU 0 bash tick
}
