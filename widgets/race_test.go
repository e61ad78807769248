//go:build race

package widgets

// manyRows is just past what a float32 counts exactly: the race detector makes
// each row some thirty times dearer.
const manyRows = 17_000_000
