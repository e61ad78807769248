package findings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testrecordings"
)

// These recordings have stalls of several milliseconds that their emulator made, beside their faults.
func TestAFaultComesBeforeTheEmulatorsStallsAndATwinHasNone(t *testing.T) {
	for name, want := range map[string]string{
		"stalled-chain-tcp.0":      "",
		"stalled-futex-long.0":     "",
		"counted-idle.0":           "",
		"stalled-chain-tcp.30":     `^slow-slice: front-.* for 30\.\d+ ms it waited for middle-.* back-\d+ \(nice 0\), which ran`,
		"stalled-futex-barge.1":    `^lock-contention: worker.* of worker`,
		"stalled-throttle-busy.80": `^throttled: limited-`,
		"counted-chain-pipe.20":    `^slow-slice: front-.* back-\d+ \(nice 0\), which ran`,
		"counted-periodic-abs.8":   `^missed-period: ticker-.* of 5 ms .*hog-.*the worst of 4,`,
		"counted-item.25":          `^slow-slice: flusher-.*work item refresh_vm_stats.*hog-`,
		"counted-spawn.60":         `^slow-slice: make-.* for 61\.\d+ ms it waited for scenes-`,
	} {
		if _, found := find(t, testrecordings.Open(t, "scenes/"+name+".txt.zst")...); want == "" {
			assert.Empty(t, summaries(found), name)
		} else if assert.NotEmpty(t, found, name) {
			assert.Regexp(t, want, summaries(found)[0], name)
		}
	}
}
