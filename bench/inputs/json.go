package inputs

import (
	"fmt"
	"strings"
)

var jsonShapes = []Shape{
	jsonLines("nested", "id status placed customer_id customer_name customer_address_city customer_address_zip "+
		"lines_no lines_sku lines_quantity lines_price gift total", (*generator).jsonOrder),
	jsonLines("flat", strings.Join(postColumns, " "), (*generator).jsonPost),
	jsonArticles("text", english),
	jsonArticles("non-latin", nonLatin),
	jsonArticles("escapes", append(strings.Fields(`\"x\" \n \u00e9t\u00e9 \u0441\u043a\u043b\u0430\u0434 \u003cp\u003e a\/b C:\\ \ud83d\ude00`), english[:16]...)),
	jsonLines("sparse", strings.Join(sensorNames(), " "), func(g *generator) string { return "{" + g.readings(`,"sensor%d":%d`)[1:] + "}" }),
	jsonLines("deep", "", func(g *generator) string { return g.nested(`{"id":%d,"n":`, "true", "}") }),
	// An indented array, whose last record is in the tail.
	{Format: "json", Name: "array", head: "[\n", tail: "  {\"placed\": null}\n]\n", marker: `"placed"`, next: func(g *generator) string {
		return "  " + indent.Replace(g.jsonOrder()) + ",\n"
	}},
}

var indent = strings.NewReplacer(`{"`, "{\n    \"", `,"`, ",\n    \"", `":`, `": `, "}", "\n  }")

func jsonLines(name, columns string, record func(*generator) string) Shape {
	return Shape{Format: "json", Name: name, columns: strings.Fields(columns), marker: "\n", next: func(g *generator) string { return record(g) + "\n" }}
}

func jsonArticles(name string, words []string) Shape {
	return jsonLines(name, "id published body", func(g *generator) string {
		return fmt.Sprintf(`{"id":%d,"published":"%sZ","body":"%s"}`, g.count, g.timestamp(), strings.ReplaceAll(g.prose(words, 200), "\n", `\n`))
	})
}

func (g *generator) jsonOrder() string {
	var lines []string
	for i := range 1 + g.IntN(4) {
		lines = append(lines, fmt.Sprintf(`{"no":%d,"sku":"SKU-%06d","quantity":%d,"price":%s}`, i+1, g.IntN(1e6), 1+g.IntN(20), price(g.IntN(5e4))))
	}
	return fmt.Sprintf(`{"id":%d,"status":"%s","placed":"%sZ","customer":{"id":%d,"name":"%s %s","address":{"city":"%s","zip":"%05d"}},`+
		`"lines":[%s],"gift":%t,"total":%s}`, g.count, g.pick(english), g.timestamp(), g.IntN(1e6), g.pick(english), g.pick(english),
		g.pick(cities), g.IntN(1e5), strings.Join(lines, ","), g.IntN(9) == 0, price(g.IntN(9e5)))
}

func (g *generator) jsonPost() string {
	return fmt.Sprintf(`{"id":%d,"score":%d,"kind":"%s","created":"%s","city":"%s","lat":%.6f,"lon":%.6f,"title":"%s"}`, g.post()...)
}
