package ctf

// These serve the tests that go through the loader, which imports this package.
var Recordings, Recorded = recordings, recorded
