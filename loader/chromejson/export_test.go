package chromejson

// OpenInChunks is [Open] with chunks of any size.
var OpenInChunks = open

// Nanoseconds reads a time.
var Nanoseconds = nanoseconds
