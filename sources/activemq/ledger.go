package activemq

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/rowchute/rowchute/udx"
)

const (
	// fenceKey is the entry that changes whenever ids are dropped.
	fenceKey = "pruned"

	// selectorKey is the entry that holds a subscription's selector.
	selectorKey = "selector"
	// Pruning can make other consumers start again, so it is done in bulk.
	pruneCount = 50_000
	pruneAge   = 30 * time.Second
)

// idLedger keeps the ids of the messages that are loaded but may come again. An
// entry's value is the address of the broker that sent the message.
//
// Age never drops an id. It goes once the broker has confirmed its acknowledgement
// or, if its run died first, once the broker says that its message is gone.
//
// A consumer that has lost its connection without knowing it yet may still hold a
// copy of such a message, which the ledger would no longer stop. So each
// transaction also reads the fence. If that moves before the commit, the engine
// starts again; if it moved earlier, the connection must prove itself alive.
//
// With no udx.Ledger, all messages are fresh.
type idLedger struct {
	ledger udx.Ledger
	scope  string
	fence  string

	// inherited are the entries that were there at the start, until they are swept.
	inherited   map[string]string
	unconfirmed []acknowledgement
	// gone are the ids to drop, the first of which has waited since goneSince.
	gone      []string
	goneSince time.Time
	// dropping is how many of them the open transaction drops.
	dropping int
}

type acknowledgement struct {
	conn    *conn
	receipt int64
	ids     []string
}

// inherit reads the whole scope. That conflicts with any other consumer's commit,
// so it is not done again after a conflict.
func (l *idLedger) inherit(ctx context.Context) error {
	if l.ledger == nil || l.inherited != nil {
		return nil
	}
	entries, err := l.ledger.Get(ctx, l.scope)
	if err == nil {
		l.inherited = map[string]string{}
		maps.Copy(l.inherited, entries)
		delete(l.inherited, fenceKey)
		delete(l.inherited, selectorKey)
	}
	return err
}

// keepSelector refuses a change of selector, on which a broker empties the subscription.
func (l *idLedger) keepSelector(ctx context.Context, selector string) error {
	if l.ledger == nil {
		return nil
	}
	entries, err := l.ledger.Get(ctx, l.scope, selectorKey)
	switch was, known := entries[selectorKey]; {
	case err != nil:
		return err
	case !known:
		l.ledger.Put(l.scope, selectorKey, strconv.Quote(selector))
	case was != strconv.Quote(selector):
		return udx.Usagef("the subscription was made with --selector %s, and with another the broker would discard its messages; "+
			"give that selector, or a new --subscription", was)
	}
	return nil
}

// admit enters a batch's ids, and returns the messages whose ids were new.
func (l *idLedger) admit(ctx context.Context, c *conn, b *batch) ([]udx.Stream, error) {
	if l.ledger == nil || len(b.ids) == 0 {
		return b.streams, nil
	}
	loaded, err := l.ledger.Get(ctx, l.scope, append(b.ids, fenceKey)...)
	if err != nil {
		return nil, err
	}
	if loaded[fenceKey] != l.fence {
		if err := c.roundTrip(ctx); err != nil {
			return nil, err
		}
		l.fence = loaded[fenceKey]
	}
	return slices.DeleteFunc(b.streams, func(s udx.Stream) bool {
		_, seen := loaded[s.Name]
		if !seen {
			l.ledger.Put(l.scope, s.Name, c.host.address)
		}
		return seen
	}), nil
}

func (l *idLedger) acknowledged(c *conn, receipt int64, ids []string) {
	if l.ledger != nil {
		l.unconfirmed = append(l.unconfirmed, acknowledgement{c, receipt, ids})
	}
}

// keepOnly takes the ids of all the messages that a broker still has.
func (l *idLedger) keepOnly(h host, present map[string]bool) {
	for id, address := range l.inherited {
		if address == h.address && !present[id] {
			l.addGone(id)
		}
	}
	l.inherited = map[string]string{}
}

func (l *idLedger) addGone(ids ...string) {
	if len(l.gone) == 0 {
		l.goneSince = time.Now()
	}
	l.gone = append(l.gone, ids...)
}

// countGone returns how many ids can be dropped.
func (l *idLedger) countGone() int {
	l.unconfirmed = slices.DeleteFunc(l.unconfirmed, func(a acknowledgement) bool {
		dead := a.conn.alive.Err() != nil
		confirmed := a.conn.receipted.Load() >= a.receipt && !a.conn.mayHaveErred.Load()
		if confirmed {
			l.addGone(a.ids...)
		}
		return confirmed || dead || a.conn.mayHaveErred.Load()
	})
	return len(l.gone)
}

func (l *idLedger) pruneDue() bool {
	n := l.countGone()
	return n >= pruneCount || n > 0 && time.Since(l.goneSince) >= pruneAge
}

// prune has the open transaction drop the ids that are gone.
func (l *idLedger) prune() {
	l.dropping = l.countGone()
	if l.dropping == 0 {
		return
	}
	for _, id := range l.gone {
		l.ledger.Delete(l.scope, id)
	}
	l.ledger.Put(l.scope, fenceKey, rand.Text())
}

// committed follows each transaction.
func (l *idLedger) committed() {
	if l.dropping > 0 {
		l.gone, l.dropping = slices.Delete(l.gone, 0, l.dropping), 0
	}
}
