package perfring

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func words(values ...uint64) (data []byte) {
	for _, value := range values {
		data = native.AppendUint64(data, value)
	}
	return data
}

func TestAChainBecomesAKernelStackAndAUserStack(t *testing.T) {
	formats := &Stacks{Kernel: StackFormat{ID: 4, HeadAt: 8, FramesAt: 16}, User: StackFormat{ID: 13, HeadAt: 8, FramesAt: 16}}
	s := sample{tid: 9, tgid: 7, chain: words(contextKernel, 0xf1, 0xf2, contextUser, 0xa1)}
	s.raw = clockEvent(99).payload(s)
	stacks := formats.payloads(s, 8, 4000)
	require.Len(t, stacks, 2)
	assert.Equal(t, []int{4, 9, 2}, []int{int(eventID(stacks[0])), int(pid(stacks[0])), int(native.Uint32(stacks[0][8:]))})
	assert.Equal(t, words(0xf1, 0xf2, 0, 0, 0, 0, 0, 0), stacks[0][16:])
	assert.Equal(t, []int{13, 9, 7}, []int{int(eventID(stacks[1])), int(pid(stacks[1])), int(native.Uint32(stacks[1][8:]))})
	assert.Equal(t, words(0xa1, 0, 0, 0, 0, 0, 0, 0), stacks[1][16:])

	s.chain = words(append([]uint64{contextUser}, slices.Repeat([]uint64{1}, 1000)...)...)
	stacks = formats.payloads(s, 4, 4000)
	require.Len(t, stacks, 1)
	assert.Len(t, stacks[0], 4000, "it is cut to fit a page")
}

func TestOnlyASampledProcessSendsItsCodeAndOnlyOnce(t *testing.T) {
	note := native.AppendUint32(native.AppendUint32(native.AppendUint32([]byte("\x7fELF"), 4), 2), 3)
	m := newMappings(fstest.MapFS{
		"7/maps":          {Data: []byte("1000-2000 r--p 00000000 08:01 0  /bin/a b\n2000-3000 r-xp 00001000 08:01 0  /bin/a b\n")},
		"7/root/bin/a b":  {Data: append(note, "GNU\x00\xab\xcd"...)},
		"self/root/lib/c": {Data: []byte("no program")},
	})
	learn := func(kind uint32, time uint64, first, second uint32, rest []byte) {
		body := append(native.AppendUint32(native.AppendUint32(nil, first), second), rest...)
		m.learn(record(native.AppendUint32(native.AppendUint32(nil, kind), 0)), body, time)
	}
	m.use(7)
	learn(recordFork, 50, 8, 7, words(0))
	learn(recordMmap2, 60, 8, 8, append(words(0x5000, 0x1000, 0x40, 0, 0, 0, 0), "/lib/c\x00\x00"...))
	learn(recordFork, 70, 9, 7, words(0))
	m.use(8)
	m.use(8)
	assert.Equal(t, `7 0 2000 3000 1000 "abcd" "/bin/a b"
8 50 2000 3000 1000 "abcd" "/bin/a b"
8 60 5000 6000 40 "" "/lib/c"
`, string(m.unsent))
}
