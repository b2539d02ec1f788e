// Package chart_test draws docs/speed.svg from the table of peers in
// docs/performance.md, so that the figures are kept in one place.
package chart_test

import (
	"flag"
	"fmt"
	"html"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "draw the chart again")

const (
	width, labels, rowHeight = 860, 440, 22
	// The scale is logarithmic, from half the peer's speed.
	doublings, doubling = 8, 48
)

// The columns are the job, its speed, the peer, the ratio and the goal.
var tableRow = regexp.MustCompile(`(?m)^\| ([^|]+) \| [^|]+ \| ([^|]+) \| ([\d.]+) \| ([\d.]+) \|$`)

func position(ratio string) float64 {
	r, _ := strconv.ParseFloat(ratio, 64) // it is digits
	return labels + doubling*math.Log2(2*r)
}

func draw(rows [][]string) string {
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	bottom := rowHeight * (len(rows) + 1)
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`, width, bottom+2*rowHeight)
	add(`<rect width="100%%" height="100%%" fill="white"/>`)
	add(`<text x="%d" y="15" font-weight="bold">Times the peer's speed; the black mark is the goal</text>`, labels)
	for i := range doublings + 1 {
		x := labels + i*doubling
		add(`<path d="M%d %dV%d" stroke="#ddd"/><text x="%[1]d" y="%[4]d" text-anchor="middle">%g×</text>`, x, rowHeight, bottom+4, bottom+18, math.Exp2(float64(i-1)))
	}
	for i, row := range rows {
		y, label := rowHeight*(i+1)+4, html.EscapeString(strings.ReplaceAll(row[1]+" / "+row[2], "`", ""))
		add(`<text x="%d" y="%d" text-anchor="end">%s</text>`, labels-8, y+12, label)
		add(`<rect x="%d" y="%d" width="%.0f" height="15" fill="#3b7dd8"/>`, labels, y, position(row[3])-labels)
		add(`<path d="M%.0f %dv19" stroke="black" stroke-width="2"/>`, position(row[4]), y-2)
		add(`<text x="%.0f" y="%d">%s</text>`, max(position(row[3]), position(row[4]))+5, y+12, row[3])
	}
	add(`</svg>`)
	return svg.String()
}

func TestChartShowsTheTable(t *testing.T) {
	const chart = "../../docs/speed.svg"
	page, err := os.ReadFile("../../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	_, peers, _ := strings.Cut(string(page), "## Against peers")
	peers, _, _ = strings.Cut(peers, "\n## ")
	want := draw(tableRow.FindAllStringSubmatch(peers, -1))
	if *update {
		if err := os.WriteFile(chart, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(chart); err != nil || string(got) != want {
		t.Errorf("the chart is out of date (%v); run go test ./bench/chart -update", err)
	}
}
