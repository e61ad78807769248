package model

// Gap is a stretch of one CPU whose events cannot be trusted to be whole.
// Nothing is measured across one.
type Gap struct {
	// CPU is the kernel's number, or [AllCPUs].
	CPU int
	// Span runs from the last time that is trusted to the next. It starts at
	// [MinTime] or ends at [MaxTime] if there is none on that side.
	Span   Span
	Reason GapReason
}

// AllCPUs stands for every CPU of a machine, those with no events too.
const AllCPUs = -1

// GapReason says why events may be missing. Stored files hold its text, not its number.
type GapReason uint8

// The reasons for a gap.
const (
	// GapLost is a loss that the kernel recorded.
	GapLost GapReason = iota
	// GapDamage is a part of the file that cannot be read.
	GapDamage
	// GapCutShort is the end of a CPU that the file lacks.
	GapCutShort
	// GapLeftOut is a CPU, or a part of one, that was not recorded or not exported.
	GapLeftOut
	// GapWrapped is the start of a buffer that was overwritten.
	GapWrapped
	// GapClockStep is a stretch whose times are out of order.
	GapClockStep
	// GapFiltered is a stretch whose events a pid or event filter hides.
	GapFiltered
	// GapContradiction is a stretch whose two ends disagree, so events between are missing.
	GapContradiction
)

var gapReasons = [...]string{"lost", "damage", "cut short", "left out", "wrapped", "clock step", "filtered", "contradiction"}

// String returns the reason as the gap table has it.
func (r GapReason) String() string { return gapReasons[r] }

// ParseGapReason is the reverse of [GapReason.String].
func ParseGapReason(text string) (GapReason, bool) {
	for i, name := range gapReasons {
		if name == text {
			return GapReason(i), true
		}
	}
	return 0, false
}
