package capture

import (
	"strings"
	"sync"
)

// TailSize is how many bytes a [Tail] keeps.
const TailSize = 64 << 10

// Tail keeps the end of what a program prints. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, lastOf(data)...); len(t.text) > 2*TailSize {
		t.text = append(t.text[:0], lastOf(t.text)...)
	}
	return len(data), nil
}

// String returns it as valid UTF-8, which may hold control characters.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(lastOf(t.text)), "\uFFFD")
}

func lastOf(text []byte) []byte { return text[max(len(text)-TailSize, 0):] }
