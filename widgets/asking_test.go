package widgets

import (
	"encoding/json"
	"image"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/diffpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/sqlpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/tablespanel"
	"github.com/tracefin/tracefin/widgets/state"
)

// openOn returns a session that has a panel in front, in some state.
func openOn(name, saved string) state.State {
	return state.State{Panels: state.Panels{Open: name, States: map[string]json.RawMessage{name: json.RawMessage(saved)}}}
}

func onTables(t *testing.T, question string, run func(*testing.T, *screen, *tablespanel.Panel)) {
	t.Helper()
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, openOn(tablespanel.Name, question), testtrace.Machine()...)
		run(t, s, panelOf[*tablespanel.Panel](s.v, tablespanel.Name))
	})
}

func (s *screen) mark(from, to model.Time) {
	s.v.marks.SetMarkers(&from, &to)
	s.Settle()
}

func TestGroupsObeyTheFiltersAndTheMarkers(t *testing.T) {
	onTables(t, `{"table":"irq_entry","by":["irq"]}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
		assert.Equal(t, "irq\tcount\n30\t5\n31\t5\n", p.Groups.Text())
		s.Sees("10 rows in 2 groups: the whole trace.")
		s.filter("irq > 30")
		assert.Equal(t, "irq\tcount\n31\t5\n", p.Groups.Text())
		assert.EqualValues(t, 5, s.v.tab.Workspace.Merged.List.RowCount())
		s.mark(at(0), at(40))
		assert.Equal(t, "irq\tcount\n31\t2\n", p.Groups.Text())
		s.Sees("from 1.000000000 to 1.040000000; where irq > 30")
	})
}

func TestATableSaysWhichFilterItCannotObey(t *testing.T) {
	onTables(t, `{"table":"cpu_slice","by":["comm"]}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
		whole := p.Groups.Text()
		s.filter("irq > 30")
		s.filter(`event == "irq_entry"`)
		assert.Equal(t, whole, p.Groups.Text())
		s.Sees("The filter irq > 30 does not apply, as cpu_slice has no column irq.", "cpu_slice has no column event")
		s.filter("common_pid == 20")
		assert.Equal(t, "comm\tcount\nbeta\t1\n", p.Groups.Text())
	})
}

func TestAFilterOfOneStreamLeavesTheOthersRows(t *testing.T) {
	onTables(t, `{"table":"event","by":["stream"]}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
		require.NoError(t, s.v.tab.Workspace.AddFilter(state.Filter{Expression: "irq == 30", Stream: &state.StreamID{Name: "irqs"}}))
		s.v.rebuild()
		s.Settle()
		assert.Equal(t, "stream\tcount\ntop\t106\nirqs\t5\n", p.Groups.Text())
	})
}

func TestAJumpToARowDoesNotNarrowItsTable(t *testing.T) {
	onTables(t, `{"table":"cpu_slice","by":["comm"],"of":"dur"}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
		groups := p.Groups.Text()
		require.Contains(t, strings.Split(groups, "\n")[1], "beta")
		p.Groups.Open(0)
		s.Settle()
		s.Sees("1 row of beta")
		p.Rows.Open(0)
		s.Settle()
		marked, _ := s.v.tab.Workspace.Marked()
		assert.Equal(t, model.Span{First: at(0.25), Last: at(99.25)}, marked)
		s.filter("pid >= 0")
		assert.Equal(t, groups, p.Groups.Text())
		s.Sees("the whole trace")
	})
}

func TestRowsAreSearchedAndSorted(t *testing.T) {
	onTables(t, `{"table":"event","view":"rows"}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
		s.Window.Canvas().Focus(p.Stops()[1])
		s.Type("IRQ_")
		s.Sees(`10 rows: the whole trace; a text has "IRQ_"`)
		p.Rows.SortBy(0)
		s.Settle()
		assert.True(t, strings.HasPrefix(strings.Split(p.Rows.Text(), "\n")[1], "1.096500000\tirqs"), p.Rows.Text())
	})
}

func TestADragOverAChartListsItsRows(t *testing.T) {
	for view, rows := range map[string]string{"scatter": "5 rows", "heat map": "5 rows", "histogram": "6 rows"} {
		onTables(t, `{"table":"irq_entry","of":"ts","linear":true,"view":"`+view+`"}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
			// The plot starts 68 points in. The histogram's ends at the last row, not at the trace's end.
			size, share := p.Chart.Size(), float32(0.5)
			if view == "histogram" {
				share = 0.6
			}
			s.Drag(p.Chart, fyne.NewPos(0, 0), fyne.NewPos(68+(size.Width-80)*share, size.Height))
			s.Sees(rows + " selected")
			assert.Contains(t, p.Rows.Text(), "1.006500000")
			assert.NotContains(t, p.Rows.Text(), "1.096500000")
		})
	}
}

func TestAStrangeQuestionIsExplained(t *testing.T) {
	onTables(t, `{"table":"wait","by":["nothing"],"view":"pie"}`, func(t *testing.T, _ *screen, p *tablespanel.Panel) {
		assert.Contains(t, p.Groups.Text(), `wait has no column "nothing"`)
	})
}

func (s *screen) query(text string) *sqlpanel.Panel {
	p := panelOf[*sqlpanel.Panel](s.v, sqlpanel.Name)
	s.v.tab.Dock.Show(sqlpanel.Name)
	p.Editor.Entry.SetText(text)
	s.Settle()
	s.Tap("Run")
	return p
}

func TestAQuerysLanesAreKeptUntilTheyAreRemoved(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, testtrace.Machine()...)
		p := s.query("-- long\nSELECT ts, dur, comm FROM cpu_slice WHERE dur > 50e6")
		assert.Equal(t, "ts\tdur\tcomm\n1000250000\t99000000\tbeta\n", p.Result.Text())
		s.Tap("Add as a lane")
		s.query("SELECT ts, irq FROM irq_entry ORDER BY ts DESC")
		s.Tap("Add as a counter")
		saved := s.v.State()
		saved.Panels.Open = ""
		s.v.Close()

		s = show(t, u, saved, testtrace.Machine()...)
		require.Subset(t, s.bands(), []string{"top/long", "top/irq"})
		s.Hover(s.v.panes.Active.Timeline, s.on("top/long", at(50)))
		s.Sees("beta", "99 ms")
		s.timelineMenu(s.on("top/long", at(50)), "Remove this lane")
		kept := string(s.v.State().Panels.States[sqlpanel.Name])
		assert.NotContains(t, kept, `"name":"long"`)
		assert.Contains(t, kept, `"name":"irq"`)
	})
}

func TestASessionsQueryOnlyReads(t *testing.T) {
	file := t.TempDir() + "/made.db"
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, openOn(sqlpanel.Name, `{"lanes":[{"name":"odd","query":"VACUUM INTO '`+file+`'"}]}`), testtrace.Machine()...)
		s.Sees("Cannot draw the lane odd")
	})
	assert.NoFileExists(t, file)
}

func TestAFaultInAQueryGetsTheCaret(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		p := s.query("SELECT 'é',\n  comm, absent\nFROM wait")
		s.Sees("no such column: absent", "^")
		assert.Equal(t, [2]int{1, 8}, [2]int{p.Editor.Entry.CursorRow, p.Editor.Entry.CursorColumn})
	})
}

func TestAQueryIsCompletedAndOutlivesBack(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		p := s.query("SELECT ts, dur FROM cpu_slice WHERE pid = 20")
		p.Result.Open(0)
		p.Editor.Entry.SetText("")
		s.Window.Canvas().Focus(p.Editor.Entry)
		s.Type("SELECT * FROM irq_e")
		s.Press("Tab")
		s.v.navigator.Back()
		s.Settle()
		assert.Equal(t, "SELECT * FROM irq_entry", p.Editor.Entry.Text)
	})
}

func TestTwoRunsAreComparedAndAligned(t *testing.T) {
	before, slower := testrecordings.Open(t, "diff/before.dat"), testrecordings.Open(t, "diff/slower.dat")
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, before...)
		s.use(builtin.All()...)
		s.v.Append(File{Path: "b.dat", Streams: slower})
		s.v.Compare()
		s.Settle()
		p, w := panelOf[*diffpanel.Panel](s.v, diffpanel.Name), s.v.tab.Workspace
		assert.Equal(t, w.Whole(w.Entries[0]).Extent().First, w.Whole(w.Entries[1]).Extent().First)
		lines := strings.Split(p.Changes.Text(), "\n")
		for i, line := range lines {
			if strings.HasPrefix(line, "encode\tslower") {
				p.Changes.Open(i - 1)
			}
		}
		s.Settle()
		chart := p.Chart.Chart()
		require.Contains(t, chart.Title, "encode", lines)
		assert.NotEqual(t, chart.Series[0].Counts, chart.Series[1].Counts)
		assert.Contains(t, strings.Split(p.Causes.Text(), "\n")[1], "running")

		s.Tap("Show a typical pair")
		marked, _ := w.Marked()
		require.Len(t, w.Drawn, 2)
		for _, drawn := range w.Drawn {
			row := drawn.Lanes[0].Rows[0].Cursor().At(marked.First - drawn.Entry.Offset)
			require.NotNil(t, row)
			assert.Equal(t, marked.First, row.Start()+drawn.Entry.Offset)
		}
		for _, band := range s.frame().Bands {
			if band.Lane != nil && band.Lane.Drawn {
				assert.Positive(t, painted(s.v.panes.Active.Timeline, s.frame().Visible(band), painter.NameColor("encode")))
			}
		}
		s.Tap("Swap")
		assert.Contains(t, p.Changes.Text(), "encode\tfaster")
	})
}

func TestATaskHasItsNamesColourAmongSeveralFiles(t *testing.T) {
	const otherPID = 77
	onMachine(t, func(t *testing.T, s *screen) {
		other := testtrace.Stream("top", []testtrace.Event{
			{Time: at(0), Type: testtrace.Switch, Value: otherPID}, {Time: at(99), PID: otherPID, Type: testtrace.Switch},
		})
		other.Tasks = stream.NewTasks(map[model.PID]string{otherPID: "beta"})
		s.v.Append(File{Path: "b.dat", Streams: []*stream.Stream{other}})
		s.Settle()
		colors := s.v.tab.Workspace.Merged.Groups[0].ByName
		assert.NotEqual(t, colors.Of("alpha"), colors.Of("beta"))
		for _, lane := range []string{"a.dat:top/CPU 1", "b.dat:top/CPU 0"} {
			at := s.on(lane, at(50))
			assert.Positive(t, painted(s.v.panes.Active.Timeline, image.Rect(0, -4, 1, 0).Add(image.Pt(int(at.X), int(at.Y))), colors.Of("beta")), lane)
		}
	})
}

func TestPluginsTablesAndFieldsAreGrouped(t *testing.T) {
	parity := &plugins.Plugin{Name: "parity", Trusted: true, Attach: func(s plugins.Stream) error {
		s.Derive("mark", "small", func(e *plugins.Event) model.Value { return model.IntValue(min(e.Field("value").Int(), 1)) })
		rows, err := s.DeclareTable(plugins.TableSpec{Name: "marked"})
		s.On("mark", func(e *plugins.Event) { rows.Add(e.Time, e.Time+5) })
		return err
	}}
	onTables(t, `{"table":"marked"}`, func(t *testing.T, s *screen, p *tablespanel.Panel) {
		s.use(parity)
		assert.Equal(t, "count\n10\n", p.Groups.Text())
		panelOf[*tablespanel.Panel](s.v, tablespanel.Name).Count(s.v.tab.Workspace.Entries[0].Source.Types[testtrace.Mark], "small")
		s.Settle()
		assert.Equal(t, "small\tcount\n1\t9\n0\t1\n", p.Groups.Text())
	})
}

func TestCountingByAFieldObeysTheFilter(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.filter("irq > 30")
		s.goTo("1.0165")
		s.Press("P")
		s.Enter("count")
		s.Enter("irq")
		assert.Equal(t, "irq\tcount\n31\t5\n", panelOf[*tablespanel.Panel](s.v, tablespanel.Name).Groups.Text())
	})
}
