// Package recorder runs on the traced machine. [Record] sets tracing up, reads
// the kernel's buffers into a sink, and puts back whatever it changed.
package recorder

// Control is what a recording is told from outside its setup.
type Control struct {
	// Snapshot takes a snapshot of a flight recording each time it is sent to.
	Snapshot <-chan struct{}
	// User runs the setup's command. Nil is the current user.
	User *User
}

// User is who a command runs as.
type User struct {
	UID, GID uint32
	Groups   []uint32
	// Dir and Env are the command's, where the recorder's own will not do.
	Dir string
	Env []string
}
