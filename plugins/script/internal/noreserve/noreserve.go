// Package noreserve keeps Starlark from reserving 4 GiB of addresses under `ulimit -v`.
//
// Starlark does that as it is initialised, to make small integers cheap, and does without if the
// reservation fails. Under a limit a little above that, it succeeds and leaves the trace no room.
// Go initialises packages in the order of their paths, so this one comes before Starlark, and
// lowers the limit until [Done].
package noreserve

var restore = lowerLimit()

// Done restores the limit. A package that imports Starlark calls it from its init.
func Done() { restore() }
