// Package disk is the analysis of the block layer's requests.
package disk

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

const name = "io"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "Each disk's requests, with their times in its queue and in the device", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{{Name: "request", Color: present.RGB(0xd99ae0), ValueName: "sectors"}}

func attach(s plugins.Stream) error {
	if present.Lanes(s, name, styles) {
		present.Summary{
			Title: "Requests by disk", Columns: []string{"Disk", "Requests", "Queued", "Total", "Worst"}, Note: "From issue to completion, after the time in the queue.",
			From: s.Tables().Tables[tables.Requests], Name: "device", Extra: "queued", Total: "dur", Worst: "dur",
		}.Offer(s)
	}
	return nil
}

// place tells a request from the others that are under way.
type place struct{ device, sector int64 }

// flush stands for the sector of a request that has none, which its events do not agree on.
const flush = -1

type request struct {
	inserted, issued model.Time
	pid              model.PID
	kind             table.TextID
}

type device struct {
	name table.TextID
	lane *table.Tiers
}

type disks struct {
	*fold.Context
	devices map[int64]*device
	pending fold.Pending[place, request]
}

// Fold fills the table io.
func Fold(c *fold.Context) {
	d := &disks{Context: c, devices: map[int64]*device{}}
	c.On(func(r *record.Record) { d.pending.Put(placeOf(r), request{r.Time, model.MaxTime, r.PID, r.Name}) }, record.BlockInsert)
	c.On(d.issue, record.BlockIssue)
	c.On(d.complete, record.BlockComplete)
}

func placeOf(r *record.Record) place {
	if r.Task == 0 {
		return place{r.A, flush}
	}
	return place{r.A, r.B}
}

func (d *disks) issue(r *record.Record) {
	q, found := d.pending.Take(placeOf(r))
	if !found || q.issued != model.MaxTime || d.Gaps.Anywhere(q.inserted, r.Time) < r.Time {
		q = request{inserted: r.Time, pid: r.PID}
		if d.ContextOf(r) > record.InTask {
			q.pid = model.NoPID
		}
	}
	q.issued, q.kind = r.Time, r.Name
	d.pending.Put(placeOf(r), q)
}

func (d *disks) complete(r *record.Record) {
	const minorBits, maxDevices = 20, 1 << 14
	disk := d.devices[r.A]
	if disk == nil && len(d.devices) == maxDevices {
		return
	} else if disk == nil {
		disk = &device{name: d.Texts.Intern(fmt.Sprintf("%d,%d", r.A>>minorBits, r.A&(1<<minorBits-1)))}
		d.devices[r.A] = disk
	}
	mark := tables.Mark{Time: r.Time, PID: r.PID, Context: d.ContextOf(r), Kind: tables.DiskDone, Name: disk.name, A: table.Null, B: table.Null}
	// Any CPU can complete a request, and issue another for the same sector.
	if q, found := d.pending.Take(placeOf(r)); found && q.issued <= r.Time && d.Gaps.Anywhere(q.issued, r.Time) == r.Time && !d.ByTask() {
		row := tables.Request{
			Issued: q.issued, Completed: r.Time, PID: q.pid, Queued: q.issued - q.inserted,
			Device: disk.name, Kind: q.kind, Sector: r.B, Sectors: int64(r.Task), CPU: int(r.CPU),
		}
		if r.Task == 0 {
			row.Sector = table.Null
		}
		if disk.lane == nil {
			disk.lane = d.Lane(fold.LaneSpec{In: tables.Requests, ID: r.A, Plugin: name, Name: "disk " + d.Texts.Text(disk.name), Owner: fold.OfTask(model.NoPID)})
		}
		row.AppendTo(disk.lane.Free(0, row.Issued))
		mark.A, mark.B = int64(r.Time-q.issued), int64(r.Time-q.inserted)
	}
	mark.AppendTo(d.Marks(tables.CauseMarks, int64(r.CPU)))
}
