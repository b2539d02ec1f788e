package inputs

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// generator makes the same values on every run.
type generator struct {
	*rand.Rand
	count int // of records
	fix   session
}

func newGenerator() *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 2))}
	g.fix = session{Rand: g.Rand, now: time.Date(2026, 3, 2, 14, 30, 0, 0, time.UTC)}
	return g
}

var (
	english = strings.Fields(`the of and to in a is that for it as was with be by on not this are or from at which but have an they
		market shipment quarter customer warehouse delivery reported increase between following government research`)
	nonLatin = strings.Fields("данные склад поставка отчёт клиент рынок 市场 仓库 报告（客户） 配送、 データ αγορά πελάτης سوق")
	cities   = strings.Fields("Oslo Lisbon Nairobi Osaka Zürich Toronto Montevideo Perth")
)

func (g *generator) pick(words []string) string { return words[g.IntN(len(words))] }

func (g *generator) timestamp() string {
	return fmt.Sprintf("2026-%02d-%02dT%02d:%02d:%02d", 1+g.IntN(12), 1+g.IntN(28), g.IntN(24), g.IntN(60), g.IntN(60))
}

// prose has sentences, paragraphs, and now and then something to decode or escape.
func (g *generator) prose(words []string, length int) string {
	var text strings.Builder
	for range length {
		text.WriteString(g.pick(words))
		switch n := g.IntN(300); {
		case n < 20:
			text.WriteString(". ")
		case n < 23:
			text.WriteString(".\n")
		case n < 25:
			text.WriteString("'s ")
		case n < 26:
			text.WriteString(" &amp; ")
		default:
			text.WriteByte(' ')
		}
	}
	return text.String() + "end"
}

// nested wraps a value in 50 levels, each opened with a number.
func (g *generator) nested(opening, value, closing string) string {
	const depth = 50
	var text []byte
	for range depth {
		text = fmt.Appendf(text, opening, g.IntN(1000))
	}
	return string(text) + value + strings.Repeat(closing, depth)
}

const sensors = 1500

func sensorNames() (names []string) {
	for i := range sensors {
		names = append(names, fmt.Sprint("sensor", i))
	}
	return names
}

// someSensors yields about 30 of them, each with a reading.
func (g *generator) someSensors(yield func(sensor, reading int) bool) {
	for i := g.IntN(100); i < sensors && yield(i, g.IntN(1e5)); {
		i += 1 + g.IntN(100)
	}
}

func (g *generator) readings(format string) string {
	var text []byte
	for sensor, reading := range g.someSensors {
		text = fmt.Appendf(text, format, sensor, reading)
	}
	return string(text)
}
