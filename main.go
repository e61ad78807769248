// Command tracefin is a viewer for Linux kernel traces.
package main

import (
	"context"
	"os"

	"github.com/tracefin/tracefin/app/cli"
)

func main() {
	program := cli.Program{Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(program.Run(context.Background(), os.Args[1:]))
}
