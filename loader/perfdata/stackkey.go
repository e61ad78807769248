package perfdata

import (
	"encoding/binary"

	"github.com/tracefin/tracefin/model"
)

// AppendStackKey appends bytes that only samples with equal stacks share, or nothing. Once a
// process and the kernel have mapped all that they ever will, a call chain alone decides its frames.
func (d *sampleDecoder) AppendStackKey(dst, payload []byte) []byte {
	s, mode, ok := d.open(payload)
	if !ok || s.registers != nil || len(s.chain) == 0 {
		return dst
	}
	at := d.momentOf(&s)
	if !d.code.kernel.space.isSettled(at.time) {
		return dst
	}
	born := model.MinTime
	if life := d.code.tasks.processAt(at.process, at.time); life != nil {
		if born = life.born; !life.space.isSettled(at.time) {
			return dst
		}
	}
	dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(born)), uint32(at.process))
	// A chain with no frames stands for the sample's own address.
	if d.attr.has(sampleIP) {
		dst = append(dst, s.head[d.attr.head.ip:][:8]...)
	}
	return append(append(dst, byte(mode)), s.chain...)
}

// isSettled reports whether nothing is mapped after a time.
func (s addressSpace) isSettled(t model.Time) bool {
	return len(s) == 0 || s[len(s)/2].below.latest <= t
}
