// Command tracefin is a viewer for Linux kernel traces.
package main

import (
	"os"

	"github.com/tracefin/tracefin/app"
)

func main() { os.Exit(app.Main()) }
