package sql

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

const (
	defaultLookBackTime   = 10 * time.Minute
	defaultLookBackNumber = 1000
	// clockChange is added for a time with no zone, which may repeat an hour each autumn.
	clockChange = time.Hour

	// The world's clocks show times from 12 hours behind UTC to 14 hours ahead of it.
	furthestWest, furthestEast = -12 * time.Hour, 14 * time.Hour
	// doubtedRows is how many rows with a wrong time can never hide another row.
	doubtedRows = 10_000
)

// placeWindow decides where this run's reading starts, and where the next one's will.
func (f *feed) placeWindow(ctx context.Context, w *window, out udx.Output) error {
	highest, err := w.highest(ctx, f.conn)
	if err != nil {
		return err
	}
	if f.settings.IfRestarted != "skip" {
		restarted, err := w.restarted(ctx, f.conn, highest)
		if err != nil {
			return err
		}
		if restarted && f.settings.IfRestarted != "load" {
			return w.restartError()
		}
		if restarted {
			out.Note("read from the start", w.relation.String()+", whose numbers have restarted")
			w.past = emptyMark()
			return f.placeWindow(ctx, w, out)
		}
	}
	if condition := w.abovePastFloor(); condition != "" {
		w.relation.conditions = append(w.relation.conditions, condition)
	}
	w.matched = make([]bool, len(w.past.hashes))
	return w.raiseFloor(highest, f.settings.LookBack)
}

// raiseFloor puts the next floor the look-back's distance below the highest point.
func (w *window) raiseFloor(highest point, setting string) error {
	w.next.Floor, w.next.Highest = w.past.Floor, w.past.Highest
	if highest.kind == udx.Unknown {
		return nil
	}
	if highest.kind == udx.Decimal {
		w.next.Highest = &highest.whole
	}
	distance, err := lookBack(setting, highest.kind)
	if floor := highest.whole - distance; floor <= highest.whole { // else it has wrapped round
		if highest.kind == udx.Date {
			floor = time.Unix(floor, 0).Truncate(24 * time.Hour).Unix()
		}
		w.next.Floor = max(w.past.Floor, floor)
	}
	return err
}

// abovePastFloor returns the condition for the rows at or above the past floor, and
// those with no point. It is empty if the server cannot tell those from the rest.
func (w *window) abovePastFloor() string {
	r := w.relation
	c := &r.columns[w.column]
	if !c.Ordered || w.past.Floor == math.MinInt64 {
		return ""
	}
	name, floor := r.quote(c), r.bound(c, w.past.Floor)
	if floor == "" {
		return ""
	}
	condition := name + " >= " + floor
	if c.Earliest != nil {
		condition = "(" + condition + " OR " + name + " < " + r.moment(c.Type.Kind, *c.Earliest) + ")"
	}
	return orNull(c, name, condition)
}

// highest returns the highest point that the floor may follow, or one of no kind.
// Times in the future do not count: one wrong date would hide every row until then.
func (w *window) highest(ctx context.Context, conn dbms.Conn) (point, error) {
	r, now := w.relation, time.Now()
	c := &r.columns[w.column]
	latest := func(kind udx.Kind) int64 {
		switch kind {
		case udx.Decimal:
			return math.MaxInt64
		case udx.TimestampTZ:
			return now.Unix()
		}
		return now.Add(furthestEast).Unix()
	}
	condition := w.abovePastFloor()
	if c.Ordered && hasDate(c.Type.Kind) {
		condition = and(condition, r.quote(c)+" <= "+r.bound(c, latest(c.Type.Kind)))
	}
	highest := point{whole: math.MinInt64}
	err := r.eachPoint(ctx, conn, c, condition, func(p point) {
		if p.whole > highest.whole && p.whole <= latest(p.kind) {
			highest = p
		}
	}, r.extremes(c, "MAX")...)

	// Whole hours keep an idle job from rewriting its mark on every run.
	surelyPast := now.Add(furthestWest).Truncate(time.Hour).Unix()
	zoneless := highest.kind == udx.Timestamp || highest.kind == udx.Date
	if err != nil || !zoneless || highest.whole <= surelyPast {
		return highest, err
	}
	highest.whole, err = w.highestBelieved(ctx, conn, condition, surelyPast, highest.whole)
	return highest, err
}

// highestBelieved deals with times that have no zone, and may or may not be in the
// future: at noon UTC, 20:00 is the present in Shanghai and a mistake in London.
// Such a time is believed only if more than doubtedRows rows have reached it. The
// rows above it stay in the window.
func (w *window) highestBelieved(
	ctx context.Context, conn dbms.Conn, condition string, surelyPast, highest int64,
) (int64, error) {
	r := w.relation
	c := &r.columns[w.column]
	if c.Ordered {
		condition = and(condition, r.quote(c)+" > "+r.bound(c, surelyPast))
	}
	var top []int64
	keepTop := func() {
		slices.Sort(top)
		top = slices.Delete(top, 0, max(0, len(top)-doubtedRows-1))
	}
	err := r.eachPoint(ctx, conn, c, condition, func(p point) {
		if p.whole > surelyPast && p.whole <= highest {
			top = append(top, p.whole)
		}
		if len(top) > 4*doubtedRows {
			keepTop()
		}
	}, r.quote(c))
	keepTop()
	if len(top) <= doubtedRows {
		return surelyPast, err
	}
	return top[0], err
}

// extremes returns what to select in order to see a column's MIN or MAX. Where the
// server's order cannot be trusted, that is every value.
func (r *relation) extremes(c *dbms.Column, functions ...string) []string {
	if !c.Ordered || c.Read != nil && !hasDate(c.Type.Kind) { // in SQLite, any stray text would be the greatest
		return []string{r.quote(c)}
	}
	var expressions []string
	for _, function := range functions {
		expressions = append(expressions, function+"("+r.quote(c)+")")
	}
	return expressions
}

// and joins two conditions, of which the first may be empty.
func and(first, second string) string {
	if first == "" {
		return second
	}
	return first + " AND " + second
}

// lookBack returns the setting in the units of a kind's points.
func lookBack(setting string, kind udx.Kind) (int64, error) {
	if !hasDate(kind) {
		n, err := strconv.ParseUint(cmp.Or(setting, strconv.Itoa(defaultLookBackNumber)), 10, 63)
		if err != nil {
			return 0, udx.Usagef("--look-back must be a whole number, such as 1000, for a number column")
		}
		return int64(n), nil
	}
	usual := defaultLookBackTime
	if kind == udx.Timestamp {
		usual += clockChange
	}
	d, err := time.ParseDuration(cmp.Or(setting, usual.String()))
	if err != nil || d < 0 {
		return 0, udx.Usagef("--look-back must be a duration, such as 90s or 48h, for a date or timestamp column")
	}
	return int64(math.Ceil(d.Seconds())), nil
}
