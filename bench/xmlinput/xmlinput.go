// Package xmlinput generates the XML that the benchmarks read.
package xmlinput

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
)

// Shape is a kind of input.
type Shape struct {
	Name, Record string
	// Paths are the columns, as the peers take them.
	Paths []string
	// next makes one record.
	next func(g *generator) string
}

// GoalShapes are those that the speed goals name.
var GoalShapes = []Shape{
	{"nested", "order", orderPaths, (*generator).order},
	{"attributes", "row", strings.Fields("@Id @PostId @Score @Kind @CreationDate @UserId @UserName @Lat @Lon @License"), (*generator).row},
	{"text", "item", articlePaths, func(g *generator) string { return g.article(g.prose(english, 100+g.IntN(700))) }},
}

// OtherShapes keep the scanner from being tuned to the first three.
var OtherShapes = []Shape{
	{"minified", "order", orderPaths, func(g *generator) string { return unindent.Replace(g.order()) }},
	{"crlf", "item", articlePaths, func(g *generator) string {
		return strings.ReplaceAll(g.article(strings.ReplaceAll(g.prose(english, 300), ". ", ".\n")), "\n", "\r\n")
	}},
	{"non-latin", "item", articlePaths, func(g *generator) string { return g.article(g.prose(nonLatin, 200)) }},
	{"entities", "item", articlePaths, func(g *generator) string { return g.article(g.prose(escapedHTML, 200)) }},
	{"cdata", "item", articlePaths, func(g *generator) string { return g.article("<![CDATA[<p>" + g.prose(english, 300) + "</p>]]>") }},
	{"long-records", "item", articlePaths, func(g *generator) string { return g.article(g.prose(english, 200_000)) }},
	{"sparse", "reading", sensorPaths(), (*generator).reading},
	{"skipped", "item", articlePaths, func(g *generator) string {
		if g.count%20_000 == 1 {
			return g.article("rare")
		}
		return g.order()
	}},
}

// Columns returns rowchute's names for the paths.
func (s Shape) Columns() string {
	var names []string
	for _, path := range s.Paths {
		if !strings.Contains(path, "@") {
			path += "/text"
		}
		names = append(names, strings.NewReplacer("/", "_", "@", "attr_").Replace(path))
	}
	return strings.Join(names, ",")
}

// File returns the path of an input of at least size bytes.
func (s Shape) File(size int) string {
	return harness.Generate(fmt.Sprintf("xml-%s-%d.xml", s.Name, size), func(w *bufio.Writer) {
		g := &generator{Rand: rand.New(rand.NewPCG(1, 2))}
		fmt.Fprint(w, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<export>\n")
		// Making records is slow, so a large file repeats its first 50 MB.
		var block strings.Builder
		for block.Len() < min(size, 50e6) {
			g.count++
			block.WriteString(s.next(g))
		}
		for written := 0; written < size; written += block.Len() {
			fmt.Fprint(w, block.String())
		}
		fmt.Fprint(w, "</export>\n")
	})
}

type generator struct {
	*rand.Rand
	count int
}

var (
	english = strings.Fields(`the of and to in a is that for it as was with be by on not this are or from at which but have an they
		market shipment quarter customer warehouse delivery reported increase between following government research`)
	nonLatin    = strings.Fields("данные склад поставка отчёт клиент рынок 市场 仓库 报告（客户） 配送、 データ αγορά πελάτης سوق")
	escapedHTML = append(strings.Fields(`&lt;p&gt; &lt;/p&gt; &lt;code&gt; &lt;/code&gt; &quot;x&quot; &amp;&amp; &#xA; &#8217;s`), english[:16]...)
	cities      = strings.Fields("Oslo Lisbon Nairobi Osaka Zürich Toronto Montevideo Perth")
	unindent    = strings.NewReplacer("\n", "", "  ", "")

	orderPaths = strings.Fields(`@id @status placed customer/@id customer/name customer/email customer/address/street customer/address/city
		customer/address/zip lines/line/@no lines/line/sku lines/line/quantity lines/line/price lines/line/price/@currency note total`)
	articlePaths = strings.Fields("title link published body")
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

func (g *generator) order() string {
	var lines, note string
	for i := range 1 + g.IntN(4) {
		lines += fmt.Sprintf(`
      <line no="%d">
        <sku>SKU-%06d</sku>
        <quantity>%d</quantity>
        <price currency="EUR">%d.%02d</price>
      </line>`, i+1, g.IntN(1e6), 1+g.IntN(20), g.IntN(500), g.IntN(100))
	}
	if g.IntN(3) == 0 {
		note = "\n    <note>" + g.prose(english, 2+g.IntN(8)) + "</note>"
	}
	return fmt.Sprintf(`  <order id="%d" status="%s">
    <placed>%sZ</placed>
    <customer id="%d">
      <name>%s %s</name>
      <email>%s%d@example.com</email>
      <address>
        <street>%d %s Street</street>
        <city>%s</city>
        <zip>%05d</zip>
      </address>
    </customer>
    <lines>%s
    </lines>%s
    <total>%d.%02d</total>
  </order>
`, g.count, g.pick([]string{"open", "paid", "shipped"}), g.timestamp(), g.IntN(1e6), g.pick(english), g.pick(english), g.pick(english), g.IntN(1000),
		1+g.IntN(300), g.pick(english), g.pick(cities), g.IntN(1e5), lines, note, g.IntN(9000), g.IntN(100))
}

func (g *generator) row() string {
	user := fmt.Sprintf(` UserId="%d"`, g.IntN(1e7))
	if g.IntN(5) == 0 {
		user = fmt.Sprintf(` UserName="%s"`, g.prose(english, 1))
	}
	return fmt.Sprintf(`  <row Id="%d" PostId="%d" Score="%d" Kind="%s" CreationDate="%s.%03d"%s Lat="%.6f" Lon="%.6f" License="CC BY-SA 4.0" />`+"\n",
		g.count, g.IntN(1e7), g.IntN(200)-20, g.pick(english), g.timestamp(), g.IntN(1000), user, g.Float64()*180-90, g.Float64()*360-180)
}

func (g *generator) article(body string) string {
	return fmt.Sprintf(`  <item>
    <title>%s</title>
    <link>https://example.com/articles/%d</link>
    <published>%sZ</published>
    <body>%s</body>
  </item>
`, g.prose(english, 6), g.count, g.timestamp(), body)
}

const sensors = 1500

func sensorPaths() (paths []string) {
	for i := range sensors {
		paths = append(paths, fmt.Sprint("sensor", i))
	}
	return paths
}

func (g *generator) reading() string {
	text := "<reading>"
	for i := g.IntN(100); i < sensors; i += 1 + g.IntN(100) {
		text += fmt.Sprintf("<sensor%d>%d</sensor%[1]d>", i, g.IntN(1e5))
	}
	return text + "</reading>\n"
}
