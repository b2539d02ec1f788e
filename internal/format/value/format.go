package value

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rowchute/rowchute/udx"
)

func formatReader(kind udx.Kind, format string) (udx.Reader, error) {
	isNumber := kind >= udx.Integer && kind <= udx.Float
	switch {
	case isNumber && format == "comma":
		return Comma.ReadAmount, nil
	case isNumber && format == "point":
		return Point.ReadAmount, nil
	case isNumber:
		return nil, errors.New("a number's format is comma (1.234,5) or point (1,234.5)")
	case kind < udx.Date || kind > udx.TimestampTZ:
		return nil, fmt.Errorf("%s takes no format", kind)
	case kind == udx.Time || kind == udx.TimeTZ: // an instant would lose its date
	case format == DayFirst.String():
		return DateReader(true, DayFirst), nil
	case format == MonthFirst.String():
		return DateReader(true, MonthFirst), nil
	case format == YearFirst.String():
		return DateReader(true, YearFirst), nil
	case format == "epoch":
		return epoch(kind, time.Second), nil
	case format == "epoch_ms":
		return epoch(kind, time.Millisecond), nil
	}
	return timeFormat(kind, format)
}

// epoch reads a count of units since 1970, which may have a fraction.
func epoch(kind udx.Kind, unit time.Duration) udx.Reader {
	perSecond := int64(time.Second / unit)
	return func(dst, v []byte) ([]byte, bool) {
		whole, fraction, hasPoint := bytes.Cut(v, []byte{'.'})
		n, err := strconv.ParseInt(string(whole), 10, 64)
		if err != nil || hasPoint && !allDigits(fraction) {
			return dst, false
		}
		var nanos int64
		step := int64(unit)
		for _, digit := range bytes.TrimRight(fraction, "0") {
			step /= 10
			if step == 0 {
				return dst, false
			}
			nanos += int64(digit-'0') * step
		}
		if whole[0] == '-' {
			nanos = -nanos
		}
		t := time.Unix(n/perSecond, n%perSecond*int64(unit)+nanos).UTC()
		// A year past 9999 shows a wrong unit, and a date must not lose a time of day.
		return AppendTime(dst, t, kind), t.Year() >= 1 && t.Year() <= 9999 && (kind != udx.Date || t.Equal(t.Truncate(24*time.Hour)))
	}
}

func timeFormat(kind udx.Kind, format string) (udx.Reader, error) {
	format = strings.ToUpper(format)
	hasDate := strings.Contains(format, "YY") && strings.Contains(format, "DD") &&
		(strings.Contains(format, "MM") || strings.Contains(format, "MON"))
	hasClock := strings.Contains(format, "HH") && strings.Contains(format, "MI")
	zoned := kind == udx.TimeTZ || kind == udx.TimestampTZ
	switch {
	case hasDate != (kind != udx.Time && kind != udx.TimeTZ), hasClock != (kind != udx.Date):
		return nil, fmt.Errorf("the format %q does not suit a %s: a date needs YYYY, MM and DD, and a time HH and MI", format, kind)
	case zoned != strings.Contains(format, "TZ"):
		return nil, fmt.Errorf("the format %q does not suit a %s: TZ goes with timestamptz and timetz", format, kind)
	}
	tokens := []string{"YYYY", "2006", "YY", "06", "MONTH", "January", "MON", "Jan", "HH24", "15", "AM", "PM", "TZ", "Z07:00", "MI", "04", "SS", "05"}
	twelveHours := strings.Contains(format, "AM") || strings.Contains(format, "PM")
	if twelveHours {
		tokens = append(tokens, "HH12", "3", "HH", "3")
	}
	if strings.Contains(format, "MMDD") || strings.Contains(format, "DDMM") || strings.Contains(format, "_DD") {
		tokens = append(tokens, "MM", "01", "DD", "02")
	}
	layout := strings.NewReplacer(append(tokens, "HH", "15", "MM", "1", "DD", "2")...).Replace(format)
	layouts := []string{layout}
	if zoned {
		layouts = append(layouts, strings.Replace(layout, "Z07:00", "Z0700", 1), strings.Replace(layout, "Z07:00", "Z07", 1))
	}
	return func(dst, v []byte) ([]byte, bool) {
		text := string(bytes.TrimSpace(v))
		if twelveHours {
			text = strings.ToUpper(text)
		}
		for _, layout := range layouts {
			if t, err := time.Parse(layout, text); err == nil {
				return AppendTime(dst, t, kind), true
			}
		}
		return dst, false
	}, nil
}
