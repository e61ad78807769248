package fragments

import (
	"encoding/json"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// location is the path to a field. A nil step goes to the struct around.
type location struct {
	Origin string
	Path   []*string
}

// UnmarshalJSON also takes a release candidate's list, which starts with the origin.
func (l *location) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		type plain location
		return json.Unmarshal(text, (*plain)(l))
	}
	err := json.Unmarshal(text, &l.Path)
	if len(l.Path) > 0 && l.Path[0] != nil {
		l.Origin, l.Path = *l.Path[0], l.Path[1:]
	}
	return err
}

var origins = map[string]schema.Scope{
	"": schema.Relative, "packet-header": schema.PacketHeader, "packet-context": schema.PacketContext,
	"event-record-header": schema.EventHeader, "event-record-common-context": schema.CommonContext,
	"event-record-specific-context": schema.EventContext, "event-record-payload": schema.Payload,
}

func (p *parser) locate(l *location) *schema.Location {
	if l == nil {
		p.failf("a field location is missing")
		return nil
	}
	scope, ok := origins[l.Origin]
	if !ok {
		p.failf("the origin %.40q is not known", l.Origin)
	}
	found := &schema.Location{Scope: scope}
	for _, step := range l.Path {
		switch {
		case step != nil:
			found.Path = append(found.Path, *step)
		case len(found.Path) > 0:
			found.Path = found.Path[:len(found.Path)-1]
		default:
			found.Up++
		}
	}
	return found
}
