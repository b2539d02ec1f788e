package inputs

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// FIXOrders and FIXMarketData are logs whose Paths are all the tags that they have.
var (
	FIXOrders     = fix("orders", "8 9 10 35 34 49 52 56 1 6 11 14 17 21 31 32 37 38 39 40 44 54 55 58 59 60 150 151", order)
	FIXMarketData = fix("market-data", "8 9 10 35 34 49 52 56 55 262 268 279 269 270 271 273 290", quote)
)

func fix(name, tags string, step func(*session)) Shape {
	s := Shape{Format: "fix", Name: name, Paths: strings.Fields(tags), marker: "\n", next: func(g *generator) string {
		g.fix.out = g.fix.out[:0]
		step(&g.fix)
		return string(g.fix.out)
	}}
	for _, tag := range s.Paths {
		s.columns = append(s.columns, "FIX"+tag)
	}
	return s
}

// session writes FIX 4.4 messages, one a line.
type session struct {
	*rand.Rand
	seq       int
	now       time.Time
	body, out []byte
}

func (s *session) add(tag int, value any) { s.body = fmt.Appendf(s.body, "%d=%v\x01", tag, value) }

func (s *session) begin(msgType, sender, target string) {
	s.seq++
	s.now = s.now.Add(time.Duration(s.IntN(20_000)) * time.Microsecond)
	s.body = s.body[:0]
	s.add(35, msgType)
	s.add(34, s.seq)
	s.add(49, sender)
	s.add(52, s.timestamp())
	s.add(56, target)
}

func (s *session) send() {
	message := fmt.Appendf(nil, "8=FIX.4.4\x019=%d\x01%s", len(s.body), s.body)
	var sum byte
	for _, c := range message {
		sum += c
	}
	s.out = fmt.Appendf(s.out, "%s10=%03d\x01\n", message, sum)
}

func (s *session) timestamp() string { return s.now.Format("20060102-15:04:05.000") }

func (s *session) symbol() string {
	n := s.IntN(500)
	return fmt.Sprintf("%c%c%s", 'A'+n%26, 'A'+n/26, "XYZ"[:n%3])
}

func price(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

// order writes an order, its acknowledgement and its fills. Tags are in
// ascending order, as QuickFIX writes them and reads them fastest.
func order(s *session) {
	id, symbol, account := fmt.Sprintf("ORD%09d", s.seq), s.symbol(), fmt.Sprintf("ACC%d", s.IntN(300))
	side, quantity, cents := 1+s.IntN(2), 100*(1+s.IntN(50)), 500+s.IntN(50_000)
	s.begin("D", "FUND", "BROKER")
	s.add(1, account)
	s.add(11, id)
	s.add(21, 1)
	s.add(38, quantity)
	s.add(40, 2)
	s.add(44, price(cents))
	s.add(54, side)
	s.add(55, symbol)
	s.add(59, 0)
	s.add(60, s.timestamp())
	s.send()
	orderID := 7_000_000 + s.seq
	for filled, last := 0, 0; ; filled += last {
		status, execType := 0, "0"
		if last > 0 {
			status, execType = 1+filled/quantity, "F"
		}
		s.begin("8", "BROKER", "FUND")
		s.add(1, account)
		s.add(6, price(cents*min(1, last)))
		s.add(11, id)
		s.add(14, filled)
		s.add(17, fmt.Sprintf("E%x", s.Uint32()))
		if last > 0 {
			s.add(31, price(cents))
			s.add(32, last)
		}
		s.add(37, orderID)
		s.add(38, quantity)
		s.add(39, status)
		s.add(44, price(cents))
		s.add(54, side)
		s.add(55, symbol)
		if s.IntN(10) == 0 {
			s.add(58, "Routed at the client's request")
		}
		s.add(60, s.timestamp())
		s.add(150, execType)
		s.add(151, quantity-filled)
		s.send()
		if filled == quantity {
			return
		}
		last = min(quantity-filled, 100*(1+s.IntN(60)))
	}
}

// quote writes a snapshot of a book or, four times as often, some changes to books.
func quote(s *session) {
	snapshot, entries, cents := s.IntN(5) == 0, 1+s.IntN(6), 500+s.IntN(50_000)
	if snapshot {
		entries = 10
		s.begin("W", "VENUE", "FUND")
		s.add(55, s.symbol())
	} else {
		s.begin("X", "VENUE", "FUND")
	}
	s.add(262, "BOOKS")
	s.add(268, entries)
	for level := range entries {
		action := 0
		if !snapshot {
			action = s.IntN(3)
			s.add(279, action)
		}
		s.add(269, s.IntN(2))
		if !snapshot {
			s.add(55, s.symbol())
		}
		s.add(270, price(cents+level))
		if action != 2 {
			s.add(271, 100*(1+s.IntN(90)))
		}
		s.add(273, s.now.Format("15:04:05.000"))
		s.add(290, level+1)
	}
	s.send()
}
