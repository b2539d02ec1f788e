package inputs

import (
	"fmt"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
)

// GoalShapes are the XML that the speed goals name.
var GoalShapes = []Shape{
	xml("nested", "order", orderPaths, (*generator).order),
	xml("attributes", "row", strings.Fields("@Id @PostId @Score @Kind @CreationDate @UserId @UserName @Lat @Lon @License"), (*generator).row),
	articles("text", func(g *generator) string { return g.prose(english, 100+g.IntN(700)) }),
}

// OtherShapes keep the XML scanner from being tuned to the first three.
var OtherShapes = []Shape{
	xml("minified", "order", orderPaths, func(g *generator) string { return unindent.Replace(g.order()) }),
	xml("crlf", "item", articlePaths, func(g *generator) string {
		return strings.ReplaceAll(g.article(strings.ReplaceAll(g.prose(english, 300), ". ", ".\n")), "\n", "\r\n")
	}),
	articles("non-latin", func(g *generator) string { return g.prose(nonLatin, 200) }),
	articles("entities", func(g *generator) string { return g.prose(escapedHTML, 200) }),
	articles("cdata", func(g *generator) string { return "<![CDATA[<p>" + g.prose(english, 300) + "</p>]]>" }),
	articles("long-records", func(g *generator) string { return g.prose(english, 200_000) }),
	xml("sparse", "reading", sensorNames(), func(g *generator) string {
		return "<reading>" + g.readings("<sensor%d>%d</sensor%[1]d>") + "</reading>\n"
	}),
	xml("skipped", "item", articlePaths, func(g *generator) string {
		if g.count%20_000 == 1 {
			return g.article("rare")
		}
		return g.order()
	}),
}

// awkwardXML is what the peers cannot flatten.
var awkwardXML = []Shape{
	xml("deep", "tree", nil, func(g *generator) string {
		return "<tree>" + g.nested(`<n id="%d">`, g.pick(english), "</n>") + "</tree>\n"
	}),
	// Some SOAP stacks number their prefixes as they go.
	xml("prefixes", "event", nil, func(g *generator) string {
		return fmt.Sprintf(`<event><ns%d:body xmlns:ns%[1]d="urn:events"><ns%[1]d:id>%[1]d</ns%[1]d:id><ns%[1]d:at>%s</ns%[1]d:at>`+
			`<ns%[1]d:note>%[3]s</ns%[1]d:note></ns%[1]d:body></event>`+"\n", g.count, g.timestamp(), g.prose(english, 8))
	}),
	// Others declare the same ones again and again.
	xml("namespaces", "event", nil, func(g *generator) string {
		return fmt.Sprintf(`<event xmlns="urn:events" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><id xsi:type="int">%d</id>`+
			`<at xmlns="urn:time">%s</at><gone xsi:nil="true"/><note>%s</note></event>`+"\n", g.count, g.timestamp(), g.prose(english, 8))
	}),
}

var (
	escapedHTML = append(strings.Fields(`&lt;p&gt; &lt;/p&gt; &lt;code&gt; &lt;/code&gt; &quot;x&quot; &amp;&amp; &#xA; &#8217;s`), english[:16]...)
	unindent    = strings.NewReplacer("\n", "", "  ", "")

	orderPaths = strings.Fields(`@id @status placed customer/@id customer/name customer/email customer/address/street customer/address/city
		customer/address/zip lines/line/@no lines/line/sku lines/line/quantity lines/line/price lines/line/price/@currency note total`)
	articlePaths = strings.Fields("title link published body")
)

func xml(name, record string, paths []string, next func(*generator) string) Shape {
	s := Shape{Format: "xml", Name: name, Record: record, Paths: paths, marker: "<" + record, next: next,
		head: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<export>\n", tail: "</export>\n"}
	for _, path := range paths {
		if !strings.Contains(path, "@") {
			path += "/text"
		}
		s.columns = append(s.columns, strings.NewReplacer("/", "_", "@", "attr_").Replace(path))
	}
	return s
}

// XMLPeer compiles the program on a library, expat or pugixml, that flattens XML.
// Its arguments are a file, a Shape's Record and its Paths.
func XMLPeer(library string) string {
	program := harness.Path("xml-" + library)
	harness.Output("g++", "-O2", "-std=c++17", "-o", program, "bench/xml/peers/"+library+".cpp", "-l"+library)
	return program
}

func articles(name string, body func(*generator) string) Shape {
	return xml(name, "item", articlePaths, func(g *generator) string { return g.article(body(g)) })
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
