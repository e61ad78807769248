package tablespanel

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// firstPage is how many rows are listed until the user scrolls to their end.
const firstPage = 500

// listing is the first rows of a table, in some order.
type listing struct {
	table *query.Table
	// what follows their number in the caption.
	what  string
	order query.Order
	// wanted is how many have been asked for, and page is nil until some have come.
	wanted int
	page   *query.Page
}

// list shows a table's rows, or for nil none. Those that were picked by a column start with its greatest.
func (p *Panel) list(t *query.Table, what string) {
	p.paging.Cancel()
	p.listing = listing{table: t, what: what}
	p.picked.SetText("")
	if p.Rows.Say(""); t == nil {
		return
	}
	if a := p.answer; a.of != query.NoColumn && a.View != rowsView {
		p.listing.order = query.Order{Column: a.of, Descending: true}
	}
	p.readPage(p.listing.order, firstPage)
}

func (p *Panel) sortRows(order query.Order) { p.readPage(order, firstPage) }

func (p *Panel) listMore() {
	const growth = 4
	if l := p.listing; l.page != nil && l.page.Len() == l.wanted && int64(l.wanted) < l.page.Total {
		p.readPage(l.order, growth*l.wanted)
	}
}

func (p *Panel) readPage(order query.Order, rows int) {
	t := p.listing.table
	p.listing.wanted = rows
	p.host.Start(p.paging, "listing rows", func(ctx context.Context, progress stream.Progress) func() {
		page, err := t.WithProgress(progress, 2).Page(ctx, order, 0, rows)
		return func() {
			l := &p.listing
			switch {
			case err != nil && l.page != nil:
				p.host.Say(err.Error())
				return
			case err != nil:
				p.Rows.Say(err.Error())
				return
			case l.page == nil:
				p.Rows.Set(&page, t.Format(), "No rows.")
			default:
				p.Rows.Renew(&page)
			}
			l.page, l.order = &page, order
			p.Rows.ShowOrder(order)
			caption := describe.Count(page.Total, "row") + l.what
			if int64(page.Len()) < page.Total {
				caption += "; the first " + humanize.Comma(int64(page.Len())) + " are listed"
			}
			p.picked.SetText(kit.Line(caption))
			p.content.Refresh()
		}
	})
}
