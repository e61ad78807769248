package container

// The labels that lead the parts of a version 6 buffer.
const (
	LabelSize      = 10
	OptionsLabel   = "options  \x00"
	LatencyLabel   = "latency  \x00"
	FlyrecordLabel = "flyrecord\x00"
)
