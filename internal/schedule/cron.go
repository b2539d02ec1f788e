package schedule

import (
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

func parseCron(spec string) (cron.Schedule, error) {
	// The library panics on a zone with nothing after it.
	if strings.Contains(spec, "TZ=") && !strings.Contains(spec, " ") {
		return nil, errors.New("five fields must follow the zone")
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, err
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that day never comes")
	}
	const everyHour = 1<<24 - 1
	if fields, ok := schedule.(*cron.SpecSchedule); ok && fields.Hour&everyHour != everyHour {
		onClock := *fields
		onClock.Location = time.UTC
		return wallClock{&onClock, fields.Location}, nil
	}
	return schedule, nil
}

// wallClock runs a job that has set hours once for each of them, also on the days
// when the clocks change. The library alone would skip a time or repeat it.
type wallClock struct {
	onClock cron.Schedule
	zone    *time.Location
}

func (w wallClock) Next(t time.Time) time.Time {
	for face := sameFace(t.In(w.zone), time.UTC); ; {
		face = w.onClock.Next(face)
		if next := sameFace(face, w.zone); next.After(t) || face.IsZero() {
			return next
		}
	}
}

// sameFace returns the time at which a clock in zone reads as t does.
func sameFace(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
