// Package follow is what the sources that can keep running share: their
// parameters, their checks, and waiting.
package follow

import (
	"context"
	"time"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/udx"
)

// Name is the parameter that makes a source keep running.
const Name = "follow"

// Stuck is the key of a log attribute. A source that logs an error and keeps
// running sets it to true if, as far as it can tell, the job can commit nothing.
const Stuck = "stuck"

// The default bounds of a batch.
const (
	DefaultAge   = time.Second
	DefaultBytes = 16 << 20
)

// Param binds the setting that makes a source keep running.
func Param(on *bool) udx.Param {
	return udx.Param{Name: Name, Value: on, Access: udx.OwnerOnly, Help: "Keep running, and load new data as it arrives"}
}

// AgeName is the parameter that bounds how long data waits for its transaction.
const AgeName = "batch_age"

// Pace has a source that keeps running gather data for so long, unless that is zero.
func Pace(source udx.Source, age time.Duration) {
	settings := map[string]any{}
	for _, p := range source.Spec().Params {
		settings[p.Name] = p.Value
	}
	follows, _ := settings[Name].(*bool)
	if setting, ok := settings[AgeName].(*time.Duration); ok && follows != nil && *follows && age > 0 {
		*setting = age
	}
}

// AgeParam binds the longest that data waits for its transaction.
func AgeParam(age *time.Duration) udx.Param {
	return udx.Param{Name: AgeName, Value: age, Help: "Commit once new data has waited this `long`; 30s with --follow into Vertica"}
}

// BytesParam binds the size at which a batch is full.
func BytesParam(size *int64) udx.Param {
	return udx.Param{Name: "batch_bytes", Value: size, Help: "Commit after this `number` of bytes"}
}

// Until calls found after each pause, until it reports true or fails.
func Until(ctx context.Context, pause time.Duration, found func() (bool, error)) (ok bool, err error) {
	for !ok && err == nil {
		if err = backoff.Sleep(ctx, pause); err == nil {
			ok, err = found()
		}
	}
	return err == nil, err
}
