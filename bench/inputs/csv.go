package inputs

import (
	"fmt"
	"strconv"
	"strings"
)

var csvShapes = []Shape{
	csv("flat", postColumns, func(g *generator) string { return fmt.Sprintf("%d,%d,%s,%s,%s,%.6f,%.6f,%s", g.post()...) }),
	csv("quoted", postColumns, func(g *generator) string {
		return fmt.Sprintf(`"%d","%d","%s","%s","%s","%.6f","%.6f","%s"`, g.post()...)
	}),
	csvArticles("non-latin", nonLatin),
	csvArticles("escapes", append(strings.Fields(`""x"" and, 5""`), english[:24]...)),
	csv("sparse", sensorNames(), func(g *generator) string {
		fields := make([]string, sensors)
		for sensor, reading := range g.someSensors {
			fields[sensor] = strconv.Itoa(reading)
		}
		return strings.Join(fields, ",")
	}),
}

// csv ends its rows in CRLF, and so tells them from the line feeds inside values.
func csv(name string, columns []string, record func(*generator) string) Shape {
	return Shape{Format: "csv", Name: name, columns: columns, head: strings.Join(columns, ",") + "\r\n", marker: "\r",
		next: func(g *generator) string { return record(g) + "\r\n" }}
}

func csvArticles(name string, words []string) Shape {
	return csv(name, strings.Fields("id published body"), func(g *generator) string {
		return fmt.Sprintf(`%d,%sZ,"%s"`, g.count, g.timestamp(), g.prose(words, 60))
	})
}

var postColumns = strings.Fields("id score kind created city lat lon title")

func (g *generator) post() []any {
	return []any{g.count, g.IntN(200) - 20, g.pick(english), g.timestamp(), g.pick(cities), g.Float64()*180 - 90, g.Float64()*360 - 180,
		g.pick(english) + " " + g.pick(english) + " " + g.pick(english)}
}
