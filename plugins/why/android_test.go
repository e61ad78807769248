package why_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABinderReplyShowsItsSenderToBeTheWaker(t *testing.T) {
	for thread, want := range map[int]string{10: "it waited for a binder reply from server-11 (nice 0), which ran", 99: "an interrupt may have woken it"} {
		m := asleep("S", server)
		m.NoFlags = true
		m.At(1, 9000).Event("binder:binder_transaction to_proc=10 to_thread=%d reply=1", thread).Wake(client, 0)
		_, answer := pathUntil(t, m, 9020)
		assert.Contains(t, answer.Summary, want)
	}
}

func TestABlockedReasonExplainsWhatNoHandlerDoes(t *testing.T) {
	for fields, want := range map[string]string{
		"io_wait=1 caller=folio_wait+0x18/0x24": "client disk I/O wait in folio_wait 8",
		"io_wait=1 caller=0x2":                  "client disk I/O wait 8",
		"io_wait=0 caller=msleep":               "client unknown blocked in msleep 8",
	} {
		m := asleep("D", bystander)
		m.At(1, 9000).In("h").Wake(client, 0).Event("sched:sched_blocked_reason pid=10 %s", fields).In(".")
		path, _ := pathUntil(t, m, 9020)
		assert.Equal(t, []string{want}, path)
	}
}
