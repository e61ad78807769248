package model

// HostPIDDecoder is a [Decoder] whose payloads hold the running task as the kernel numbers it.
type HostPIDDecoder interface {
	Decoder
	// HostPID returns [NoPID] for a payload that is too short.
	HostPID(payload []byte) PID
}

// HostPID returns the running task in the numbering of the event's own fields. It
// differs from PID where perf ran in a pid namespace, and in a task's last moments.
func (e *Event) HostPID() PID {
	if d, ok := e.Type.Decoder.(HostPIDDecoder); ok {
		return d.HostPID(e.Payload)
	}
	return e.PID
}
