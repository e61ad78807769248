package flame

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/google/pprof/profile"

	"github.com/tracefin/tracefin/model"
)

// WritePprof writes the profile as `go tool pprof` reads it. A task's name is the outermost
// frame, and the label "comm". A comparison has the earlier run as its base.
func (p *Profile) WritePprof(to io.Writer) error {
	measure := &profile.ValueType{Type: string(p.Kind), Unit: string(p.Unit)}
	if p.Unit != Nanoseconds {
		measure.Type, measure.Unit = model.Printable(string(p.Unit)), "count"
	}
	w := pprofWriter{
		Profile: p, locations: map[string]*profile.Location{}, named: map[Frame]*profile.Function{}, mappings: map[string]*profile.Mapping{},
		out: &profile.Profile{SampleType: []*profile.ValueType{measure}, DefaultSampleType: measure.Type},
	}
	counts := p.Kind == CPU && p.Unit != Samples && !p.Compared
	if counts {
		w.out.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, measure}
	}
	for _, note := range p.Notes {
		w.out.Comments = append(w.out.Comments, model.Printable(note))
	}
	for node := range p.nodes {
		if self := p.nodes[node].self; self.Value > 0 && counts {
			w.addSample(int32(node), self.Samples, self.Value)
		} else if self.Value > 0 {
			w.addSample(int32(node), self.Value)
		}
		if before := p.nodes[node].self.Before; before > 0 {
			w.addSample(int32(node), -before).Label["pprof::base"] = []string{"true"}
		}
	}
	// The library drops an error in closing its compressor, so it is given a writer that has none.
	var packed bytes.Buffer
	if err := w.out.Write(&packed); err != nil {
		return err
	}
	_, err := packed.WriteTo(to)
	return err
}

type pprofWriter struct {
	*Profile
	out *profile.Profile
	// locations is keyed by the numbers of their frames.
	locations map[string]*profile.Location
	named     map[Frame]*profile.Function
	mappings  map[string]*profile.Mapping
	key       []byte
	run       []int32
}

func (w *pprofWriter) addSample(node int32, values ...int64) *profile.Sample {
	sample := &profile.Sample{Value: values}
	for ; node > 0; node = w.nodes[node].parent {
		// A location is a function with those that were inlined into it.
		n := &w.nodes[node]
		if w.run = append(w.run, n.frame); !w.frames[n.frame].Inlined || w.frames[w.nodes[n.parent].frame].Class > Kernel {
			sample.Location, w.run = append(sample.Location, w.location(w.run)), w.run[:0]
		}
		if n.parent == 0 {
			sample.Label = map[string][]string{"comm": {model.Printable(w.frames[n.frame].Name)}}
		}
	}
	w.out.Sample = append(w.out.Sample, sample)
	return sample
}

func (w *pprofWriter) location(frames []int32) *profile.Location {
	w.key = w.key[:0]
	for _, frame := range frames {
		w.key = binary.AppendUvarint(w.key, uint64(frame))
	}
	location := w.locations[string(w.key)]
	if location == nil {
		location = &profile.Location{ID: uint64(len(w.locations) + 1), Mapping: w.mapping(w.frames[frames[0]].Module)}
		for _, frame := range frames {
			location.Line = append(location.Line, profile.Line{Function: w.function(w.frames[frame]), Line: int64(w.frames[frame].Line)})
		}
		w.locations[string(w.key)], w.out.Location = location, append(w.out.Location, location)
	}
	return location
}

func (w *pprofWriter) function(frame Frame) *profile.Function {
	if frame.Line, frame.Inlined = 0, false; w.named[frame] == nil {
		// With no system name, pprof leaves the name as it is.
		w.named[frame] = &profile.Function{ID: uint64(len(w.named) + 1), Name: model.Printable(frame.Name), Filename: model.Printable(frame.File)}
		w.out.Function = append(w.out.Function, w.named[frame])
	}
	return w.named[frame]
}

// mapping says that all is named already, so that pprof looks for no file.
func (w *pprofWriter) mapping(module string) *profile.Mapping {
	if w.mappings[module] == nil {
		w.mappings[module] = &profile.Mapping{
			ID: uint64(len(w.mappings) + 1), File: model.Printable(module), HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
		}
		w.out.Mapping = append(w.out.Mapping, w.mappings[module])
	}
	return w.mappings[module]
}
