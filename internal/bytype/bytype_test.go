package bytype

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestTypesThatShareASlotKeepTheirOwnValues(t *testing.T) {
	var m Map[int]
	types, made := make([]model.EventType, 500), 0
	for range 2 {
		for i := range types {
			value, found := m.Recent(&types[i])
			if !found {
				value = m.Load(&types[i], func() int { made++; return i })
			}
			assert.Equal(t, i, value)
		}
	}
	assert.Equal(t, len(types), made)
}
