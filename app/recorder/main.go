// Command recorder is `tracefin record --serve` and nothing else, built small to be
// sent to a machine that has no tracefin.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/tracefin/tracefin/loader/capture/serve"
)

func main() {
	if !slices.Equal(os.Args[1:], []string{"record", "--serve"}) {
		fmt.Fprintln(os.Stderr, "tracefin: this is the recorder that `tracefin record --host` sends and runs")
		os.Exit(2)
	}
	if err := serve.Run(context.Background(), os.Stdin, os.Stdout, serve.Kernel); err != nil {
		fmt.Fprintln(os.Stderr, "tracefin:", err)
		os.Exit(1)
	}
}
