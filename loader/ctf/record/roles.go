package record

import "github.com/tracefin/tracefin/loader/ctf/schema"

var rolesByName = map[schema.Scope]map[string]schema.Role{
	schema.PacketHeader: {"magic": schema.Magic, "stream_id": schema.StreamClass, "stream_instance_id": schema.StreamInstance},
	schema.PacketContext: {
		"packet_size": schema.PacketBits, "content_size": schema.ContentBits, "timestamp_begin": schema.Timestamp,
		"timestamp_end": schema.EndTimestamp, "events_discarded": schema.Discarded, "packet_seq_num": schema.Sequence,
	},
	schema.EventHeader: {"id": schema.EventClass, "timestamp": schema.Timestamp},
}

func (c *compiler) roleOf(class *schema.Class, at place) schema.Role {
	switch {
	case at.scope > schema.EventHeader:
		return schema.NoRole
	case at.scope == schema.PacketContext && at.name == "cpu_id":
		return schema.CPU
	case !c.trace.RolesByName:
		return class.Role
	case at.scope == schema.EventHeader && class.Clock != "":
		return schema.Timestamp
	}
	return rolesByName[at.scope][at.name]
}
