package eventfmt

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAppendFlags(t *testing.T) {
	const (
		lazyCount = "field:unsigned char common_preempt_lazy_count; offset:8; size:1; signed:0;"
		migrate   = "field:unsigned short common_migrate_disable; offset:8; size:2; signed:0;"
		lockDepth = "field:int common_lock_depth; offset:8; size:4; signed:1;"
	)
	tests := []struct {
		name, release, extraField string
		flags, preempt            byte
		extra                     uint32
		want                      string
	}{
		{"nothing set", "6.1.0-13-amd64", "", 0, 0, 0, "....."},
		{"hard interrupt", "6.1.0", "", 0x09, 0x02, 0, "d.h2."},
		{"bottom halves off", "6.1.0", "", 0x94, 0x21, 0, "bns12"},
		{"NMI in an interrupt", "6.1.0", "", 0xed, 0, 0, "DNZ.."},
		{"lazy preemption", "6.14.2", "", 0x02, 0, 0, ".l..."},
		{"no interrupt state", "4.4.0", "", 0x02, 0, 0, "X..."},
		{"four columns", "Linux box 5.4.0 x86_64", "", 0x39, 0x03, 0, "dpH3"},
		{"one resched bit", "3.10.9", "", 0x04, 0, 0, ".N.."},
		{"unknown release", "", "", 0x01, 0x01, 0, "d..1"},
		{"unknown release, migration off", "", "", 0x01, 0x11, 0, "d..11"},
		{"real-time", "6.1.0-rt", lazyCount, 0x21, 0x12, 3, "d.L.231"},
		{"old real-time", "4.19.5-rt4", migrate, 0x84, 0x01, 2, ".nL.1.2"},
		{"kernel lock free", "2.6.35", lockDepth, 0, 0, 0xffffffff, "....."},
		{"kernel lock held", "2.6.35", lockDepth, 0, 0, 0, "....0"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			kernel := NewKernel(KernelConfig{LongSize: 8, Release: test.release})
			format := mustParse(t, kernel, "test", formatText("event", test.extraField, `""`))
			payload := newRecord().u32(test.extra)
			payload[2], payload[3] = test.flags, test.preempt
			assert.Equal(t, test.want, string(format.AppendFlags(nil, payload)))
			assert.Empty(t, format.Fields())
			assert.Empty(t, format.AppendFlags(nil, payload[:2]))
		})
	}
}
