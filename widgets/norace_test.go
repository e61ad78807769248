//go:build !race

package widgets

const manyRows = 100_000_000
