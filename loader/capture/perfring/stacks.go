package perfring

// StackFormat is where one of ftrace's two stack events keeps its frames.
type StackFormat struct {
	ID int
	// HeadAt is the offset of the count of a kernel stack's frames, or of a user stack's tgid.
	HeadAt, FramesAt int
}

// Stacks has each stack follow its event as ftrace's would.
type Stacks struct{ Kernel, User StackFormat }

// A call chain has markers among its addresses, which say whose frames follow.
const (
	contextKernel = ^uint64(128 - 1)
	contextUser   = ^uint64(512 - 1)
	contextLowest = ^uint64(4095 - 1)
	// minFrames is how many the formats declare. Other readers take that many to be there.
	minFrames = 8
)

// payloads returns a sample's kernel stack and its user stack, where it has them.
func (f *Stacks) payloads(s sample, longSize, maxPayload int) (all [][]byte) {
	for _, context := range []uint64{contextKernel, contextUser} {
		format := f.Kernel
		if context == contextUser {
			format = f.User
		}
		payload, frames := make([]byte, format.FramesAt), 0
		for chain, in := s.chain, uint64(0); len(chain) >= 8 && len(payload)+longSize <= maxPayload; chain = chain[8:] {
			switch address := native.Uint64(chain); {
			case address >= contextLowest:
				in = address
			case in == context && longSize == 4:
				payload, frames = native.AppendUint32(payload, uint32(address)), frames+1
			case in == context:
				payload, frames = native.AppendUint64(payload, address), frames+1
			}
		}
		if frames == 0 {
			continue
		}
		copy(payload, s.raw[:commonBytes])
		native.PutUint16(payload, uint16(format.ID))
		if native.PutUint32(payload[format.HeadAt:], uint32(frames)); context == contextUser {
			native.PutUint32(payload[format.HeadAt:], uint32(s.tgid))
		}
		all = append(all, append(payload, make([]byte, max(minFrames-frames, 0)*longSize)...))
	}
	return all
}
