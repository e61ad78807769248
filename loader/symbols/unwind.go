package symbols

import (
	"cmp"
	"debug/elf"

	"github.com/tracefin/tracefin/loader/symbols/cfi"
	"github.com/tracefin/tracefin/model"
)

// maxFrames ends the unwinding of a stack that leads in a circle.
const maxFrames = 1024

// Machine is a processor whose stacks can be unwound. Its registers have DWARF's numbers.
type Machine struct {
	id                        elf.Machine
	frame, stack, instruction uint64
	// addressMask removes what a processor keeps in a return address's high bits.
	addressMask uint64
}

// The machines. arm64 gives its program counter no number, so it has the one after the stack pointer's.
var (
	AMD64 = &Machine{elf.EM_X86_64, 6, 7, 16, 1<<64 - 1}
	ARM64 = &Machine{elf.EM_AARCH64, 29, 31, 32, 1<<48 - 1}
)

// Snapshot is a thread's registers, and a copy of its stack from the stack pointer up.
type Snapshot struct {
	Machine   *Machine
	Registers cfi.Registers
	Stack     []byte
}

// unwinder has the registers of one frame after another.
type unwinder struct {
	*Machine
	registers cfi.Registers
	memory    cfi.Stack
}

// Unwind appends a snapshot's frames, as far as they are certain. locate returns a
// frame with no module for an address where no code was mapped.
func (s *Symbolizer) Unwind(dst []model.Frame, from *Snapshot, locate func(address uint64) model.Frame) []model.Frame {
	l, u := s.current.Load(), unwinder{Machine: from.Machine, registers: from.Registers, memory: cfi.Stack{Bytes: from.Stack}}
	address, known := u.registers.Get(u.instruction)
	if !known {
		return dst
	}
	u.memory.Address, _ = u.registers.Get(u.stack)
	frame, floor := locate(address), u.memory.Address
	var m *module
	if frame.Module == "" {
		return append(dst, frame)
	}
	for depth := range maxFrames {
		if depth == 0 || frame.Module != dst[len(dst)-1].Module {
			m = l.moduleOf(frame)
		}
		// The first mapping of a program may cover its data too.
		if _, isCode := m.address(frame); !isCode && depth > 0 && m.code != nil {
			break
		}
		dst = append(dst, frame)
		next, interrupted, ok := u.step(m, frame)
		if !ok && m.code == nil && !m.generated {
			l.noteMissing(frame.Module)
		}
		// A stack grows down, and only a frame that was interrupted can take none of it.
		if top, known := u.registers.Get(u.stack); known {
			ok, floor = ok && (top > floor || top == floor && !frame.Caller && next&u.addressMask != frame.Address), top
		}
		if frame = locate(next & u.addressMask); !ok || frame.Module == "" {
			break
		}
		frame.Caller = !interrupted
		u.registers.Set(u.instruction, frame.Address, true)
	}
	return dst
}

// step moves to the caller, or to the code that a signal interrupted.
func (u *unwinder) step(m *module, frame model.Frame) (next uint64, interrupted, ok bool) {
	if u.Machine == ARM64 && frame.Caller && frame.Module == "[vdso]" {
		if next, ok = u.stepOverARM64Signal(); ok {
			return next, true, true
		}
	}
	if !m.generated && (m.code == nil || m.code.machine != u.id) {
		return 0, false, false
	}
	if address, placed := m.address(frame); placed {
		_, hasStack := u.registers.Get(u.stack)
		if row := m.rows.get(address-callSize(frame), m.rowAt); row != nil {
			// With no stack pointer the rules may be of no use, and they then change nothing.
			if next, ok = row.Step(&u.registers, u.stack, &u.memory); ok || hasStack {
				return next, row.Signal, ok
			}
			if _, stepped := u.registers.Get(u.stack); stepped {
				return 0, false, false
			}
		}
	}
	next, ok = u.stepByFramePointer()
	return next, false, ok
}

// stepByFramePointer is for code that has no rules, such as a JIT's or a stripped Go program's.
func (u *unwinder) stepByFramePointer() (next uint64, ok bool) {
	record, known := u.registers.Get(u.frame)
	outer, _ := u.memory.Word(record)
	next, ok = u.memory.Word(record + 8)
	u.registers = cfi.Registers{}
	u.registers.Set(u.frame, outer, outer > record)
	// On arm64 the record need not be at the top of its frame.
	u.registers.Set(u.stack, record+16, u.Machine == AMD64)
	return next, known && ok
}

// stepOverARM64Signal reads the kernel's rt_sigframe, since its trampoline has no rules.
func (u *unwinder) stepOverARM64Signal() (next uint64, ok bool) {
	// The 33 registers follow a siginfo, the head of a ucontext and the fault's address.
	const registersAt, vectorsAt, vectorsMagic = 128 + 176 + 8, 128 + 176 + 288, 0x46508001
	top, known := u.registers.Get(u.stack)
	if magic, _ := u.memory.Word(top + vectorsAt); !known || uint32(magic) != vectorsMagic {
		return 0, false
	}
	for column := range uint64(cfi.Columns) {
		value, known := u.memory.Word(top + registersAt + 8*column)
		u.registers.Set(column, value, known)
	}
	return u.registers.Get(u.instruction)
}

func (m *module) rowAt(address uint64) *cfi.Row {
	for _, t := range m.frames() {
		if row := t.Row(address); row != nil {
			return row
		}
	}
	return nil
}

func (l *library) framesOf(found files) (tables []*cfi.Table) {
	found.code.read(func(f *elf.File) {
		if s := f.Section(".eh_frame"); s != nil {
			tables = append(tables, cfi.ParseEHFrame(l.contents(s), s.Addr))
		}
	})
	cmp.Or(found.debug, found.code).read(func(f *elf.File) {
		tables = append(tables, cfi.ParseDebugFrame(l.contents(debugSection(f, "frame"))))
	})
	return tables
}
