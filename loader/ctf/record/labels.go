package record

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// labelSet is what is worked out once for an enumeration, however many fields use it.
type labelSet struct {
	byName map[string]schema.Ranges
	// digest is the same for two enumerations that are declared alike.
	digest          [sha256.Size]byte
	longest, ranges int
}

func (c *compiler) labelsOf(class *schema.Class, at place) *labelSet {
	if len(class.Labels) == 0 {
		return nil
	}
	set := c.labels[&class.Labels[0]]
	if set == nil {
		set = newLabelSet(class.Labels)
		c.labels[&class.Labels[0]] = set
	}
	if set.ranges > maxRanges {
		c.failf("%.40q has labels over the limit of %d", at.name, maxRanges)
	}
	return set
}

func newLabelSet(labels []schema.Label) *labelSet {
	set := &labelSet{byName: map[string]schema.Ranges{}}
	var all []byte
	for _, label := range labels {
		if set.ranges += max(len(label.Values), 1); set.ranges > maxRanges {
			break
		}
		set.byName[label.Name], set.longest = append(set.byName[label.Name], label.Values...), max(set.longest, len(label.Name))
		all = append(binary.AppendUvarint(binary.AppendUvarint(all, uint64(len(label.Name))), uint64(len(label.Values))), label.Name...)
		for _, r := range label.Values {
			all = binary.AppendUvarint(binary.AppendUvarint(all, r.Low), r.High)
		}
	}
	set.digest = sha256.Sum256(all)
	return set
}

// cost is the work of finding and printing one value's label, beyond the usual.
func (s *labelSet) cost() int64 {
	if s == nil {
		return 0
	}
	return int64(max(s.longest-usualName, 0) + s.ranges/rangesPerByte)
}
