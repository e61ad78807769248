package perfdata

import "fmt"

// attrTable tells which event a record belongs to.
type attrTable struct {
	all  []*attr
	byID map[uint64]*attr
}

func (t *attrTable) add(order byteOrder, stored, ids []byte) error {
	if len(t.all) == maxAttrs || len(t.byID)+len(ids)/8 > maxIDs {
		return fmt.Errorf("they are over the limit of %d events or %d counters", maxAttrs, maxIDs)
	}
	if t.byID == nil {
		t.byID = map[uint64]*attr{}
	}
	a := parseAttr(order, stored)
	t.all = append(t.all, a)
	t.addIDs(order, a, ids)
	return nil
}

// addIDs gives an event those of some ids that no other has.
func (t *attrTable) addIDs(order byteOrder, a *attr, ids []byte) {
	for ; len(ids) >= 8 && len(t.byID) < maxIDs; ids = ids[8:] {
		if id := order.uint64(ids); t.byID[id] == nil {
			t.byID[id] = a
			a.counters++
		}
	}
}

// ofSample returns nil if the sample belongs to no event. All events keep their
// id in the same place, since they could not be told apart otherwise.
func (t *attrTable) ofSample(order byteOrder, body []byte) *attr {
	if len(t.all) == 0 {
		return nil
	}
	first := t.all[0]
	if len(t.all) == 1 || first.head.id < 0 {
		return first
	}
	if len(body) < first.head.id+8 {
		return nil
	}
	if id := order.uint64(body[first.head.id:]); id != 0 {
		return t.byID[id]
	}
	return first
}

// ofOther is ofSample for the other records. Those that perf makes up have no
// id, and are laid out as the first event's.
func (t *attrTable) ofOther(order byteOrder, body []byte) *attr {
	if len(t.all) == 0 {
		return nil
	}
	first := t.all[0]
	if at := len(body) - first.trailer.size + first.trailer.id; first.trailer.id >= 0 && at >= 0 {
		if found := t.byID[order.uint64(body[at:])]; found != nil {
			return found
		}
	}
	return first
}
