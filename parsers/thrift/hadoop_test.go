package thrift_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/hadooptest"
	"github.com/rowchute/rowchute/parsers/thrift"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestReadsWhatHadoopAndGeneratedCodeWrite(t *testing.T) {
	dir := t.TempDir()
	want := strings.Split(strings.TrimSuffix(hadooptest.Run(t, shop, "testdata/Write.java", dir), "\t\n"), "\t\n")
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 20 || len(want) != 1200 {
		t.Fatalf("Java wrote %d files of %d orders", len(files), len(want))
	}
	for _, path := range files {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got, err := udxtest.Parse(t.Context(), &thrift.Parser{IDL: shop, Struct: "Order", Protocol: "auto", KeyColumn: "offset"}, data)
			if err != nil || len(got.Records) != len(want) || len(got.Counts) > 0 {
				t.Fatalf("%d records, %d rejects, counts %v, error %v", len(got.Records), len(got.Rejects), got.Counts, err)
			}
			unknown := int64(0)
			for i, record := range got.Records {
				var values []string
				for _, v := range record.Values {
					if v.Name == "token" {
						v.Text = hex.EncodeToString([]byte(v.Text))
					}
					if v.Flags&udx.Null == 0 {
						values = append(values, v.Name+"="+v.Text)
					}
				}
				if got, want := byName(values), byName(strings.Split(want[i], "\t")); !slices.Equal(got, want) {
					t.Fatalf("order %d:\n got %.80q\nwant %.80q", i, got, want)
				}
				// OldOrder lacks 11 fields that every order has, and those that some do.
				unknown += 11 + int64(min(i%3, 1)+strings.Count(want[i], "address.city=")+2*(i%2)+min(strings.Count(want[i], "lines.sku="), 1))
			}
			old, err := udxtest.Parse(t.Context(), &thrift.Parser{IDL: shop, Struct: "OldOrder", Protocol: "auto"}, data)
			if err != nil || len(old.Records) != len(want) || old.Counts["fields not in the IDL"] != unknown {
				t.Errorf("with an older IDL: %d records, counts %v, want %d, error %v", len(old.Records), old.Counts, unknown, err)
			}
		})
	}
}

// byName sorts NAME=VALUE pairs, and keeps the order of each name's values.
func byName(pairs []string) []string {
	name := func(pair string) string { return pair[:strings.IndexByte(pair, '=')] }
	slices.SortStableFunc(pairs, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	return pairs
}
