package file_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func TestCompressedFilesKeepTheirOrderAndTheirFaults(t *testing.T) {
	tree(t)
	want := []string{"n,file\n"}
	for i := range 70 {
		name, text := fmt.Sprintf("packed/%02d.jsonl.gz", i), fmt.Sprintf("{\"n\":%d}\n", i)
		switch i {
		case 5: // more than is unpacked ahead
			text = gzipped(strings.Repeat(strings.Repeat(" ", 999)+"\n", 9000) + text)
		case 6: // not what its name says
			text = "    " + text
		case 7:
			text = gzipped(gzipped(text))
		default:
			text = gzipped(text)
		}
		write(t, name, text)
		want = append(want, fmt.Sprintf("%d,%s\n", i, name))
	}
	write(t, "packed/10-empty.jsonl.gz", gzipped(""))
	for _, limit := range []int{70, 5} {
		if got, err := printed(t, "packed", int64(limit)); got != strings.Join(want[:1+limit], "") || err != nil {
			t.Errorf("got %s, and: %v", got, err)
		}
	}

	whole := gzipped(strings.Repeat("{\"n\":1}\n", 20_000))
	for _, size := range []int{2, 5, 30, len(whole) - 1} {
		write(t, "packed/03.jsonl.gz", whole[:size])
		_, err := printed(t, "packed", 0)
		if got := fmt.Sprint(err); !strings.Contains(got, "packed/03.jsonl.gz") || !strings.Contains(got, "cut short") {
			t.Errorf("a file cut to %d bytes gave: %v", size, err)
		}
	}
}
