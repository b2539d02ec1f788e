package filters_test

import (
	stdtar "archive/tar"
	stdzip "archive/zip"
	"bytes"
	stdgzip "compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	kzstd "github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/rowchute/rowchute/filters/compress"
	"github.com/rowchute/rowchute/filters/tar"
	"github.com/rowchute/rowchute/filters/zip"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var text = "id,name\n" + strings.Repeat("1,ab\n", 40)

// bzipped is text, since Go has no bzip2 encoder.
const bzipped = "425a6839314159265359f4e7e8d9000066d900001000042000362320003100300a943206ec4508dd08b11ee08efaf57f177245385090f4e7e8d9"

type format struct {
	filter udx.Filter
	packed []byte
}

func formats() map[string]format {
	var gz bytes.Buffer
	w := stdgzip.NewWriter(&gz)
	w.Name = "a.csv"
	_, _ = io.WriteString(w, text)
	w.Close()
	encoder, _ := kzstd.NewWriter(nil)
	bz, _ := hex.DecodeString(bzipped)
	var blocks bytes.Buffer
	x, _ := xz.WriterConfig{BlockSize: 100, DictCap: 4096}.NewWriter(&blocks)
	_, _ = io.WriteString(x, text)
	x.Close()
	return map[string]format{
		"xz":    {compress.XZ(), blocks.Bytes()},
		"tar":   {tar.New(), tarball(stdtar.Header{Name: "a.csv"})},
		"gzip":  {compress.Gzip(), gz.Bytes()},
		"zstd":  {compress.Zstd(), encoder.EncodeAll([]byte(text), nil)},
		"bzip2": {compress.Bzip2(), bz},
		"zip":   {zip.New(), archive(stdzip.FileHeader{Name: "a.csv", Method: stdzip.Deflate})},
	}
}

func archive(headers ...stdzip.FileHeader) []byte {
	var data bytes.Buffer
	w := stdzip.NewWriter(&data)
	for _, header := range headers {
		member, _ := w.CreateHeader(&header)
		_, _ = io.WriteString(member, text) // a folder refuses it
	}
	w.Close()
	return data.Bytes()
}

// overlapping is a zip archive that lists the same bytes many times.
func overlapping() []byte {
	one := archive(stdzip.FileHeader{Name: "a.csv"})
	list, end := bytes.Index(one, []byte("PK\x01\x02")), bytes.Index(one, []byte("PK\x05\x06"))
	const copies = 4
	tail := one[end:]
	tail[8], tail[10], tail[12] = copies, copies, copies*tail[12]
	return slices.Concat(one[:list], bytes.Repeat(one[list:end], copies), tail)
}

func tarball(headers ...stdtar.Header) []byte {
	var data bytes.Buffer
	w := stdtar.NewWriter(&data)
	for _, header := range headers {
		if header.Typeflag == 0 {
			header.Size = int64(len(text))
		}
		_ = w.WriteHeader(&header)
		_, _ = io.WriteString(w, text) // all but a file refuse it
	}
	w.Close()
	return data.Bytes()
}

func apply(t *testing.T, f udx.Filter, packed []byte) (names []string, all string, err error) {
	err = f.Apply(t.Context(), udx.Input{Name: "in", Reader: bytes.NewReader(packed)}, func(in udx.Input) error {
		data, err := io.ReadAll(in)
		names, all = append(names, in.Name), all+string(data)
		return err
	})
	return names, all, err
}

func blamesInput(err error) bool {
	_, ok := errors.AsType[*udx.DataError](err)
	return ok
}

func TestContract(t *testing.T) {
	for name, f := range formats() {
		t.Run(name, func(t *testing.T) {
			udxtest.Filter(t, func() udx.Filter { return f.filter }, f.packed)
			if _, got, err := apply(t, f.filter, f.packed); got != text || err != nil {
				t.Errorf("got %q, and: %v", got, err)
			}
			for other, o := range formats() {
				if f.filter.Spec().Sniff(o.packed) != (other == name) {
					t.Errorf("it sniffs %s wrongly", other)
				}
			}
			if f.filter.Spec().Sniff([]byte("BZh9,PK,name\n")) || f.filter.Spec().Sniff(nil) {
				t.Error("it takes plain text")
			}
		})
	}
}

func TestDamageNeverPassesForWhole(t *testing.T) {
	for name, f := range formats() {
		for n := range f.packed {
			if _, _, err := apply(t, f.filter, f.packed[:n]); !blamesInput(err) {
				t.Errorf("%s cut to %d bytes gave: %v", name, n, err)
			}
			if name == "tar" && n >= 512 && n < 512+len(text) {
				continue // it has checksums for its headers only
			}
			flipped := bytes.Clone(f.packed)
			flipped[n] ^= 0x10
			if _, got, err := apply(t, f.filter, flipped); !blamesInput(err) && (err != nil || got != text) {
				t.Errorf("%s with byte %d changed gave %d bytes, and: %v", name, n, len(got), err)
			}
		}
	}
}

func TestConcatenatedFiles(t *testing.T) {
	for name, f := range formats() {
		if name == "zip" || name == "tar" {
			continue
		}
		twice := slices.Concat(f.packed, f.packed)
		if _, got, err := apply(t, f.filter, twice); got != text+text || err != nil {
			t.Errorf("%s gave %d bytes, and: %v", name, len(got), err)
		}
		for n := len(f.packed) + 1; n < len(twice); n++ {
			if _, _, err := apply(t, f.filter, twice[:n]); !blamesInput(err) {
				t.Errorf("%s cut %d bytes into its second part gave: %v", name, n-len(f.packed), err)
			}
		}
	}
}

func TestPaddingIsPassedOver(t *testing.T) {
	for name, f := range formats() {
		sizes := []int{1, 3, 512, 10240}
		if name == "xz" {
			sizes = sizes[2:] // the format pads in fours, and its files' sizes are multiples of four
		}
		for _, size := range sizes {
			padded := slices.Concat(f.packed, make([]byte, size))
			if _, got, err := apply(t, f.filter, padded); got != text || err != nil {
				t.Errorf("%s with %d zeros gave %d bytes, and: %v", name, size, len(got), err)
			}
			if name == "zip" || name == "tar" {
				continue
			}
			if _, got, err := apply(t, f.filter, slices.Concat(padded, padded)); got != text+text || err != nil {
				t.Errorf("%s twice with %d zeros gave %d bytes, and: %v", name, size, len(got), err)
			}
			if _, _, err := apply(t, f.filter, append(padded, "more text"...)); !blamesInput(err) {
				t.Errorf("%s with text after %d zeros gave: %v", name, size, err)
			}
		}
	}
}

func TestZstdFramesOfEveryKind(t *testing.T) {
	noise := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	want := slices.Concat(make([]byte, 300_000), noise, []byte(text), make([]byte, 9))
	skippable := []byte("\x50\x2a\x4d\x18\x02\x00\x00\x00\x00\x00")
	for _, checksum := range []bool{false, true} {
		encoder, _ := kzstd.NewWriter(nil, kzstd.WithEncoderCRC(checksum))
		packed := slices.Concat(skippable, encoder.EncodeAll(want, nil), skippable, make([]byte, 5))
		if _, got, err := apply(t, compress.Zstd(), packed); got != string(want) || err != nil {
			t.Errorf("got %d of %d bytes, and: %v", len(got), len(want), err)
		}
	}
}

func TestZipMembers(t *testing.T) {
	var headers []stdzip.FileHeader
	for _, name := range []string{"d/", "d/a.csv", "__MACOSX/d/._a.csv", "d/.DS_Store", `e\b.csv`, "./c.csv"} {
		headers = append(headers, stdzip.FileHeader{Name: name})
	}
	names, _, err := apply(t, zip.New(), archive(headers...))
	if !slices.Equal(names, []string{"in/d/a.csv", "in/e/b.csv", "in/./c.csv"}) || err != nil {
		t.Errorf("got %q, and: %v", names, err)
	}
}

func TestTarMembers(t *testing.T) {
	long := strings.Repeat("é", 200) + ".csv"
	first := tarball(stdtar.Header{Name: "./", Typeflag: stdtar.TypeDir}, stdtar.Header{Name: "./d/a.csv"}, stdtar.Header{Name: "./d/._a.csv"},
		stdtar.Header{Name: "d/a.csv", Typeflag: stdtar.TypeLink, Linkname: "./d/a.csv"}, stdtar.Header{Name: "d/_committed_42"},
		stdtar.Header{Name: "link", Typeflag: stdtar.TypeSymlink, Linkname: "d/a.csv"}, stdtar.Header{Name: long, Format: stdtar.FormatPAX})
	joined := slices.Concat(first, make([]byte, 4096), tarball(stdtar.Header{Name: "b.csv", Format: stdtar.FormatGNU}))
	names, all, err := apply(t, tar.New(), joined)
	if !slices.Equal(names, []string{"in/d/a.csv", "in/" + long, "in/b.csv"}) || all != text+text+text || err != nil {
		t.Errorf("got %q, and: %v", names, err)
	}
	for n := 0; n < len(first); n += 256 {
		if _, _, err := apply(t, tar.New(), first[:n]); !blamesInput(err) {
			t.Errorf("cut to %d bytes, it gave: %v", n, err)
		}
	}
}

func TestATarWithNoMagicIsKnown(t *testing.T) {
	old, sum := tarball(stdtar.Header{Name: "a.csv"}), 0
	clear(old[257:512])
	copy(old[148:], "        ")
	for _, c := range old[:512] {
		sum += int(c)
	}
	copy(old[148:], fmt.Sprintf("%06o\x00", sum))
	if sniff := tar.New().Spec().Sniff; !sniff(old) || sniff(make([]byte, 2048)) {
		t.Errorf("an old archive gave %v, and zeros %v", sniff(old), sniff(make([]byte, 2048)))
	}
}

func TestTarWaitsForTheChecksumAroundIt(t *testing.T) {
	damaged := errors.New("wrong checksum")
	in := io.MultiReader(bytes.NewReader(formats()["tar"].packed), bytes.NewReader(make([]byte, 100_000)), iotest.ErrReader(damaged))
	if err := tar.New().Apply(t.Context(), udx.Input{Reader: in}, func(udx.Input) error { return nil }); !errors.Is(err, damaged) {
		t.Errorf("got: %v", err)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for want, f := range map[string]format{
		"encrypted":             {zip.New(), archive(stdzip.FileHeader{Name: "a.csv", Flags: 1})},
		"save the sheet as CSV": {zip.New(), archive(stdzip.FileHeader{Name: "xl/workbook.xml"})},
		"more room than it has": {zip.New(), overlapping()},
		"--hard-dereference":    {tar.New(), tarball(stdtar.Header{Name: "a.csv"}, stdtar.Header{Name: "b.csv", Typeflag: stdtar.TypeLink, Linkname: "a.csv"})},
		"two versions":          {tar.New(), tarball(stdtar.Header{Name: "a.csv"}, stdtar.Header{Name: "./a.csv"})},
		"xz -dc":                {compress.XZ(), []byte("\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x1f\x00\x00\x00\xfe\x60\xed\xde")},
		"--long=31":             {compress.Zstd(), []byte("\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00")},
	} {
		if _, _, err := apply(t, f.filter, f.packed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}
