package loader_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func ExampleOpen() {
	ctx := context.Background()
	trace, err := loader.Open(ctx, "../testdata/instances-v7-zlib.dat")
	if err != nil {
		panic(err)
	}
	defer func() { _ = trace.Close() }()

	view := stream.NewView(trace.Streams(), stream.Options{})
	for _, s := range trace.Streams() {
		count, err := view.Only(s).Count(ctx, nil)
		fmt.Println(s.Name, count, err)
	}
	// Output:
	// top 853 <nil>
	// irqs 99 <nil>
}

func ExampleOpenBytes() {
	const text = `
            bash-12      [001] d..2.     5.000100: sched_waking: comm=cat pid=40 prio=120 target_cpu=000
          <idle>-0       [000] d.s2.     5.000250: sched_waking: comm=sshd pid=9 prio=120 target_cpu=001
`
	ctx := context.Background()
	trace, err := loader.OpenBytes(ctx, "pasted", []byte(text))
	if err != nil {
		panic(err)
	}
	defer func() { _ = trace.Close() }()

	show := func(row *stream.Row) { fmt.Println(row.Time, row.Comm, "wakes", row.Field("comm")) }
	view := stream.NewView(trace.Streams(), stream.Options{})
	if err := view.Visit(ctx, func(*stream.Stream, *model.EventType) stream.Visitor { return show }, nil); err != nil {
		fmt.Println(err)
	}
	// Output:
	// 5000100000 bash wakes cat
	// 5000250000 <idle> wakes sshd
}

// Damage is no error. It is complete once the events have been read.
func ExampleTrace_Damage() {
	const text = "  sh-7 [001] 2.000000: cpu_idle: state=1 cpu_id=1\n  sh-7 [001] 2.000050: cpu_idle: sta"
	ctx := context.Background()
	trace, err := loader.OpenBytes(ctx, "cut.txt", []byte(text))
	if err != nil {
		panic(err)
	}
	defer func() { _ = trace.Close() }()

	view := stream.NewView(trace.Streams(), stream.Options{})
	fmt.Println(view.Count(ctx, nil))
	for _, fault := range append(trace.Damage(), view.Damage()...) {
		fmt.Println(fault)
	}
	// Output:
	// 1 <nil>
	// cut.txt: stream top, CPU 1: line 2 (byte 50) is cut short: "sh-7 [001] 2.000050: cpu_idle: sta"
}

func ExampleTrace_WriteDat() {
	ctx := context.Background()
	trace, err := loader.Open(ctx, "../testdata/instances-v7-zlib.dat")
	if err != nil {
		panic(err)
	}
	defer func() { _ = trace.Close() }()
	out, err := os.CreateTemp("", "cpu0-*.dat")
	if err != nil {
		panic(err)
	}
	defer func() { _, _ = out.Close(), os.Remove(out.Name()) }()

	whole := stream.NewView(trace.Streams(), stream.Options{})
	kept := whole.Select(model.Selection{Streams: []string{"irqs"}, CPUs: []int{0}})
	if _, err := trace.WriteDat(ctx, out, loader.Cut{Whole: whole, Kept: kept}); err != nil {
		panic(err)
	}
	cut, err := loader.Open(ctx, out.Name())
	if err != nil {
		panic(err)
	}
	defer func() { _ = cut.Close() }()
	fmt.Println(stream.NewView(cut.Streams(), stream.Options{}).Count(ctx, nil))
	// Output: 57 <nil>
}
