// Command xml races rowchute against programs on expat and pugixml that write
// the same rows.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
)

var (
	megabytes = flag.Int("mb", 200, "the size of each input; a large one is ten times that")
	rounds    = flag.Int("rounds", 5, "how often each contender runs")
)

func main() {
	all := flag.Bool("all", false, "add the shapes of input that no goal names")
	only := flag.String("shape", "", "run only this inputs.Shape")
	flag.Parse()
	expat, pugixml := inputs.XMLPeer("expat"), inputs.XMLPeer("pugixml")
	shapes := inputs.GoalShapes
	if *all || *only != "" {
		shapes = slices.Concat(inputs.GoalShapes, inputs.OtherShapes)
	}
	for _, s := range shapes {
		if *only == "" || *only == s.Name {
			race(s, expat, pugixml)
		}
	}
	if *only == "" || *only == "sizes" {
		extremes(inputs.GoalShapes[0])
	}
}

func rowchute(name, path string, options ...string) harness.Contender {
	return harness.Contender{Name: "rowchute, " + name, Args: append([]string{harness.Rowchute, "rows", path}, options...)}
}

func onePass(s inputs.Shape, path string) harness.Contender {
	return rowchute("one pass", path, "--document", s.Record, "--columns", s.Columns(), "--types", "text")
}

func inferring(s inputs.Shape, path string) harness.Contender {
	return rowchute("inferring types", path, "--document", s.Record, "--repeats", "join")
}

func race(s inputs.Shape, expat, pugixml string) {
	path := s.File(*megabytes * 1e6)
	contenders := []harness.Contender{
		onePass(s, path),
		{Name: "pugixml", Args: append([]string{pugixml, path, s.Record}, s.Paths...)},
		{Name: "expat", Args: append([]string{expat, path, s.Record}, s.Paths...)},
	}
	want := sha256.Sum256(harness.Output(contenders[0].Args...))
	for _, peer := range contenders[1:] {
		if sha256.Sum256(harness.Output(peer.Args...)) != want {
			harness.Must(fmt.Errorf("%s and rowchute write different rows for %s", peer.Name, path))
		}
	}
	contenders = append(contenders, inferring(s, path), rowchute("no flags", path))
	r := harness.Race("XML to rows: "+s.Name, harness.Megabytes(path), "MB", *rounds, contenders...)
	harness.AtLeast("times as fast as pugixml", r[1].Seconds/r[0].Seconds, 3)
	harness.AtLeast("times as fast as expat", r[2].Seconds/r[0].Seconds, 4)
	harness.AtMost("inference over one pass", r[3].Seconds/r[0].Seconds, 2)
	harness.AtMost("memory, MB", max(r[0].MemoryMB, r[3].MemoryMB, r[4].MemoryMB), 100)
}

// extremes measures a huge file and a tiny one.
func extremes(s inputs.Shape) {
	huge := s.File(10 * *megabytes * 1e6)
	defer os.Remove(huge)
	r := harness.Race("XML to rows: a large file", harness.Megabytes(huge), "MB", 1, onePass(s, huge), inferring(s, huge))
	harness.AtMost("memory, MB", max(r[0].MemoryMB, r[1].MemoryMB), 100)

	r = harness.Race("XML to rows: 1 KB", 1, "files", 21, rowchute("with no options", s.File(1000)))
	harness.AtMost("milliseconds", 1000*r[0].Seconds, 20)
}
