package perfdata

import (
	"fmt"
	"strings"
)

// feature numbers the optional headers. They follow the records in a file, and
// are records themselves in a pipe.
type feature uint64

const (
	featureTracingData feature = 1
	featureBuildIDs    feature = 2
	featureHost        feature = 3
	featureRelease     feature = 4
	featureVersion     feature = 5
	featureArch        feature = 6
	featureCPUs        feature = 7
	featureCommand     feature = 11
	featureEventNames  feature = 12
	featureFolder      feature = 24
)

// featureNames holds those that readFeature reads.
var featureNames = map[feature]string{
	featureBuildIDs: "the build ids", featureHost: "the host's name", featureRelease: "the kernel's release",
	featureVersion: "perf's version", featureArch: "the architecture", featureCPUs: "the number of CPUs",
	featureCommand: "the command line", featureEventNames: "the event names", featureFolder: "the folder's version",
}

// maxWords bounds what is shown of the command line.
const maxWords = 256

// features is what those headers say of the recording.
type features struct {
	host, release, version, arch, command string
	cpus                                  uint32
	// threaded is set if each of the recorder's threads wrote a file of its own.
	threaded bool
}

func (f *File) readFeature(id feature, contents []byte) {
	c := &cursor{order: f.order, rest: contents}
	switch id {
	case featureBuildIDs:
		f.readBuildIDs(c)
	case featureHost:
		f.features.host = c.text()
	case featureRelease:
		f.features.release = c.text()
	case featureVersion:
		f.features.version = c.text()
	case featureArch:
		f.features.arch = c.text()
	case featureCPUs:
		f.features.cpus = c.uint32()
	case featureCommand:
		var words []string
		for n := c.uint32(); n > 0 && len(words) < maxWords && !c.short; n-- {
			words = append(words, c.text())
		}
		f.features.command = strings.Join(words, " ")
	case featureEventNames:
		f.readEventNames(c)
	case featureFolder:
		f.features.threaded = c.uint64() != 0
	}
	if c.short {
		f.damage.Note(fmt.Errorf("%s: %w", featureNames[id], errCutShort))
	}
}

// readEventNames reads a second list of the events, which makes up for what damage took from the first.
func (f *File) readEventNames(c *cursor) {
	count, attrSize := c.uint32(), c.uint32()
	alike := uint64(count) == uint64(len(f.attrs.all))
	replaces := len(f.attrs.all) == 0 && !f.piped
	for i := uint32(0); i < count; i++ {
		stored, idCount := c.take(uint64(attrSize), 1), c.uint32()
		name, ids := c.text(), c.take(uint64(idCount), 8)
		if c.short || replaces && (attrSize < minAttrSize || f.attrs.add(f.order, stored, ids) != nil) {
			return
		}
		var named *attr
		if len(ids) > 0 {
			named = f.attrs.byID[f.order.uint64(ids)]
		}
		if named == nil && (alike || len(ids) == 0) && uint64(i) < uint64(len(f.attrs.all)) {
			named = f.attrs.all[i]
		}
		if named != nil {
			named.name = name
			f.attrs.addIDs(f.order, named, ids)
			f.tracing.findSwitch(named)
		}
	}
}

// readBuildIDs reads a list of records, each of which names one program or library.
func (f *File) readBuildIDs(c *cursor) {
	for len(c.rest) >= recordHeaderSize {
		size := f.order.uint16(c.rest[6:])
		if entry := c.take(uint64(max(size, recordHeaderSize)), 1); !c.short {
			f.kernel.readBuildID(f.order.record(entry))
		}
	}
}
