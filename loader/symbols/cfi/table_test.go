package cfi

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const rbp, rsp, rip = 6, 7, 16

// section is a synthetic .debug_frame with one x86-64 function, from 0x1000 to 0x1100.
func section(instructions ...byte) []byte {
	sized := func(body []byte) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
	}
	return slices.Concat(
		sized([]byte{0xff, 0xff, 0xff, 0xff, 1, 0, 1, 0x78, rip, opCFA, rsp, 8, opOffset | rip, 1}),
		sized(append([]byte{5: 0x10, 13: 1, 19: 0}, instructions...)))
}

// step runs on a stack at 0x8000 whose words are 100, 101 and so on.
func step(t *Table, address uint64) (returnAddress, stackPointer, framePointer uint64) {
	var registers Registers
	stack := Stack{Address: 0x8000}
	for i := range uint64(8) {
		stack.Bytes = binary.LittleEndian.AppendUint64(stack.Bytes, 100+i)
	}
	registers.Set(rsp, 0x8000, true)
	registers.Set(rbp, 0x8020, true)
	registers.Set(rip, address, true)
	row := t.Row(address)
	if row == nil {
		return 0, 0, 0
	}
	returnAddress, ok := row.Step(&registers, rsp, &stack)
	if !ok {
		return 0, 0, 0
	}
	return returnAddress, registers.values[rsp], registers.values[rbp]
}

var usualFunction = section(
	opAdvance|1, opCFAOffset, 16, opOffset|rbp, 2,
	opAdvance|3, opCFARegister, rbp,
	opAdvance1, 0x1c, opRemember, opCFA, rsp, 8,
	opAdvance|1, opRecall,
	opAdvance|1, opUndefined, rip)

func TestRulesChangeAlongAFunction(t *testing.T) {
	table := ParseDebugFrame(usualFunction)
	for address, want := range map[uint64][3]uint64{
		0x0fff: {}, 0x1100: {},
		0x1000: {100, 0x8008, 0x8020},
		0x1003: {101, 0x8010, 100},
		0x1004: {105, 0x8030, 104},
		0x1020: {100, 0x8008, 0x8020}, // The frame pointer was popped.
		0x1021: {105, 0x8030, 104},
		0x1022: {},
	} {
		a, b, c := step(table, address)
		assert.Equal(t, want, [3]uint64{a, b, c}, "%x", address)
	}
}

// The linker's rule for a stub adds a word once the stub has pushed one.
func TestAnExpressionForTheFrame(t *testing.T) {
	table := ParseDebugFrame(section(opCFAExpression, 11,
		exprBreg0+rsp, 8, exprBreg0+rip, 0, exprLit0+15, exprAnd, exprLit0+11, exprGe, exprLit0+3, exprShl, exprPlus))
	before, _, _ := step(table, 0x1016)
	after, _, _ := step(table, 0x101b)
	assert.Equal(t, []uint64{100, 101}, []uint64{before, after})
}

func FuzzParse(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		data := slices.Clone(usualFunction)
		for range 3 {
			data[random.IntN(len(data))] = byte(random.IntN(256))
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, table := range []*Table{ParseDebugFrame(data), ParseEHFrame(data, 0x2000)} {
			require.LessOrEqual(t, len(table.functions), len(data)/8)
			for _, function := range table.functions {
				step(table, function.end-1)
			}
		}
	})
}
