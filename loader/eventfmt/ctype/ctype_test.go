package ctype

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamed(t *testing.T) {
	for name, want := range map[string]Type{
		"unsigned":           {4, false},
		"const char":         {1, true},
		"unsigned char":      {1, false},
		"short int":          {2, true},
		"long":               {4, true},
		"long unsigned int":  {4, false},
		"unsigned long long": {8, false},
		"__be16":             {2, false},
		"enum mode":          {4, true},
		"struct page *":      {4, false},
		"struct page":        {},
		"gfp_t":              {},
	} {
		assert.Equal(t, want, Machine{LongSize: 4}.Named(name), name)
	}
}

func TestCommon(t *testing.T) {
	assert.Equal(t, Int(), Common(Type{1, false}, Type{2, false}))
	assert.Equal(t, Type{4, false}, Common(Int(), Type{4, false}))
	assert.Equal(t, Type{8, true}, Common(Type{4, false}, Type{8, true}))
}

func TestLoad(t *testing.T) {
	data := []byte{0xff, 0x01, 0x02, 0x83}
	assert.Equal(t, uint64(0x01ff), Machine{}.Load(data, Type{2, true}))
	assert.Equal(t, uint64(0xffffffff830201ff), Machine{}.Load(data, Int()))
	assert.Equal(t, uint64(0xffffffffffffff01), Machine{BigEndian: true}.Load(data, Type{2, true}))
	assert.Zero(t, Machine{}.Load(data, Type{8, false}))
}
