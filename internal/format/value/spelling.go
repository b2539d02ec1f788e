package value

import (
	"bytes"
	"slices"
)

// ReadOtherTime is the udx.Reader of the unambiguous timestamps that Moment does
// not read: those of RFC 822, and ISO ones with no seconds or a zone like +0200.
func ReadOtherTime(dst, v []byte) ([]byte, bool) {
	if len(v) < 16 || len(v) > 48 {
		return dst, false
	}
	var clock []byte
	isISO := v[4] == '-' && (v[10] == 'T' || v[10] == ' ')
	if isISO {
		dst, clock = append(dst, v[:11]...), v[11:]
	} else if dst, clock = readMailDate(dst, v); clock == nil {
		return dst, false
	}
	end := 0
	for end < len(clock) && (clock[end]-'0' <= 9 || clock[end] == ':' || clock[end] == '.') {
		end++
	}
	dst = append(dst, clock[:end]...)
	if end == len("15:04") {
		dst = append(dst, ":00"...)
	}
	return appendOtherZone(dst, bytes.TrimPrefix(clock[end:], []byte{' '}), !isISO)
}

// appendOtherZone respells a zone, if there is one. inMail allows the names of RFC 822.
func appendOtherZone(dst, zone []byte, inMail bool) ([]byte, bool) {
	if len(zone) == len("+0200") && allDigits(zone[1:]) {
		return append(dst, zone[0], zone[1], zone[2], ':', zone[3], zone[4]), zone[0] == '+' || zone[0] == '-'
	}
	if len(zone) == 0 || zone[0] == '+' || zone[0] == '-' {
		return append(dst, zone...), true
	}
	// Outside RFC 822, CST may as well be China's, and PST that of the Philippines.
	offset := namedZone(zone)
	return append(dst, offset...), offset == "+00:00" || offset != "" && inMail
}

// namedZone knows the names that RFC 822 defines. Others, such as IST, mean
// different zones to different people.
func namedZone(name []byte) string {
	switch string(name) {
	case "Z", "UT", "UTC", "GMT":
		return "+00:00"
	case "EDT":
		return "-04:00"
	case "EST", "CDT":
		return "-05:00"
	case "CST", "MDT":
		return "-06:00"
	case "MST", "PDT":
		return "-07:00"
	case "PST":
		return "-08:00"
	}
	return ""
}

var (
	weekdays = [...]string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}
	months   = [...]string{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"}
)

// readMailDate respells the date of "Mon, 2 Jan 2006 15:04 GMT", and returns the rest.
func readMailDate(dst, v []byte) (out, clock []byte) {
	if v[3] == ',' && slices.Contains(weekdays[:], string(v[:3])) {
		v = bytes.TrimLeft(v[4:], " ")
	}
	space := []byte{' '}
	day, v, _ := bytes.Cut(v, space)
	name, v, _ := bytes.Cut(v, space)
	year, clock, _ := bytes.Cut(v, space)
	if len(day) > 2 || len(name) != 3 || !allDigits(day) || !allDigits(year) {
		return dst, nil
	}
	switch {
	case len(year) == 2 && year[0] < '5':
		dst = append(dst, "20"...)
	case len(year) == 2:
		dst = append(dst, "19"...)
	}
	dst = append(append(dst, year...), '-')
	dst = append(appendPadded(dst, slices.Index(months[:], string(name))+1, 2), '-')
	if len(day) == 1 {
		dst = append(dst, '0')
	}
	return append(append(dst, day...), ' '), clock
}

// IsInfiniteTime reports whether v is one of the two infinite dates.
func IsInfiniteTime(v []byte) bool { return string(v) == "infinity" || string(v) == "-infinity" }

// Ordinary reports whether the moment lies in the years 1 to 9999, in UTC too.
func (m *Moment) Ordinary() bool {
	if m.Year > 1 && m.Year < 9999 {
		return true
	}
	utc := m.Time().Year()
	return min(m.Year, utc) >= 1 && max(m.Year, utc) <= 9999
}
