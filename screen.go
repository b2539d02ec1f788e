package rowchute

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// setsAside reports whether the job goes on after a bad record.
func (t *transaction) setsAside() bool { return t.allowsRejects() || t.keepsMessages() }

func (t *transaction) allowsRejects() bool { return t.MaxRejects > 0 || t.OnReject != nil }

// rejectsMessages reports whether the input is messages, and the bad ones have a table to go to.
func (t *transaction) rejectsMessages() bool { return t.keepsMessages() && t.readsMessages() }

// needsTrial reports whether the server must see a table's rows before the load.
func (t *transaction) needsTrial(to target) bool {
	server, ok := t.load.(udx.Trier)
	return ok && t.setsAside() && server.Refuses(to.Table.Table) == udx.RefusesLoad
}

// screen looks for rows that do not fit before any DDL is run. It lets a job fail
// with its tables untouched, and lets a record or a message that has many rows be
// set aside whole.
func (t *transaction) screen(ctx context.Context, targets []target, family bool) error {
	tried := slices.ContainsFunc(targets, t.needsTrial)
	if !family && !tried && !t.planning && !t.keepsMessages() && t.setsAside() {
		return nil // each misfit can be set aside as it is met
	}
	files, rehearses := t.load.(udx.Trier)
	rehearses = rehearses && !t.planning && (len(targets) > 1 && family && t.allowsRejects() || t.rejectsMessages())
	doomed, faults := map[int64]bool{}, map[int64]*udx.DataError{}
	for _, to := range targets {
		if !to.Doubtful && !t.needsTrial(to) && !rehearses {
			continue
		}
		trial := &tableRows{transaction: t, supply: to.rows.supply, fits: to.rows.fits}
		trial.onMisfit = func(row udx.Row, fault *udx.DataError) error {
			if doomed[row.Record] {
				return nil
			}
			if _, origin := t.intake.Locate(row); origin.Message != nil && t.keepsMessages() {
				for record := origin.First; record <= origin.Last; record++ {
					doomed[record] = true
				}
				return t.rejectMessage(origin, fault)
			}
			doomed[row.Record], faults[row.Record], fault.Raw = true, fault, nil
			return t.bin.Refuse(fault, len(faults))
		}
		var err error
		switch {
		case rehearses:
			err = files.Try(ctx, to.Table.Table, trialRows{trial})
		case t.needsTrial(to):
			err = t.load.(udx.Trier).Try(ctx, to.Table.Table, trialRows{trial})
		default:
			err = trial.Each(ctx, func(*udx.Batch) error { return nil })
		}
		if err != nil {
			return err
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	if t.setAside(targets, doomed, faults); t.planning {
		return targets[len(targets)-1].rows.finished()
	}
	return nil
}

// trialRows treats the server's refusal of a row as a misfit.
type trialRows struct{ *tableRows }

func (r trialRows) Reject(b *udx.Batch, row int, reason error) error {
	fault := r.fault(b, b.Rows[row], b.Row(row))
	fault.Reason = reason.Error()
	return r.onMisfit(b.Rows[row], fault)
}

// setAside has the doomed records' rows dropped, and collects them into their faults.
func (t *transaction) setAside(targets []target, doomed map[int64]bool, faults map[int64]*udx.DataError) {
	for _, to := range targets {
		to.rows.skip = func(row udx.Row) bool { return doomed[row.Record] }
		to.rows.onMisfit = func(row udx.Row, dropped *udx.DataError) error {
			if !doomed[row.Record] {
				return t.bin.Add(dropped)
			}
			if fault := faults[row.Record]; fault != nil {
				if len(fault.Raw) > 0 {
					fault.Raw = append(fault.Raw, '\n')
				}
				fault.Raw = append(fault.Raw, dropped.Raw...)
			}
			return nil
		}
	}
	targets[len(targets)-1].rows.after = func() (err error) {
		for _, record := range slices.Sorted(maps.Keys(faults)) {
			err = cmp.Or(err, t.bin.Add(faults[record]))
		}
		return err
	}
}
