// Package quietstart drops what the toolkit logs as its packages are initialised.
// In the C locale that is three lines of complaint, before every subcommand too.
//
// Go initialises packages in the order of their paths, as far as their imports
// allow, and the toolkit's locale code imports some that come after this one.
package quietstart

import (
	"io"
	"log"
	"os"
)

func init() { log.SetOutput(io.Discard) }

// End lets the log through again.
func End() { log.SetOutput(os.Stderr) }
