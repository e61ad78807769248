// Package app is the tracefin program: the window and, in app/cli, the
// subcommands. Built with the nogui tag it has no window and needs no cgo.
package app

import (
	"context"
	"os"

	"github.com/tracefin/tracefin/app/cli"
)

// Main runs the program on the process's command line, and returns its exit
// status. Call it on the main goroutine.
func Main() int {
	program := cli.Program{Stdout: os.Stdout, Stderr: os.Stderr, Window: windowRunner()}
	return program.Run(context.Background(), os.Args[1:])
}
