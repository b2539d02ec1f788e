package bzip2

import (
	"bytes"
	stdbzip2 "compress/bzip2"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/rowchute/rowchute/internal/testenv"
)

// pack compresses with the real bzip2.
func pack(t testing.TB, text []byte, level int) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "bzip2"), fmt.Sprint("-", level))
	cmd.Stdin = bytes.NewReader(text)
	packed, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func unpack(packed []byte) ([]byte, error) { return io.ReadAll(NewReader(bytes.NewReader(packed))) }

// randomText draws runs of up to longest bytes from an alphabet.
func randomText(random *rand.Rand, size int, alphabet []byte, longest int) (text []byte) {
	for len(text) < size {
		value := alphabet[random.IntN(len(alphabet))]
		for range 1 + random.IntN(longest) {
			text = append(text, value)
		}
	}
	return text[:size]
}

func everyByte() (all []byte) {
	for value := range 256 {
		all = append(all, byte(value))
	}
	return all
}

func TestWhatBzip2PacksComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := map[string][]byte{
		"empty":                  nil,
		"four equal bytes":       []byte("aaaa"),
		"a short chain":          bytes.Repeat([]byte("ab"), 40_000),
		"a long repeated chain":  bytes.Repeat(randomText(random, 5000, everyByte(), 1), 10),
		"runs that expand a lot": make([]byte, 6<<20),
		"more than a window":     randomText(random, windowBytes*3/2, everyByte(), 1),
	}
	for i := range 40 {
		alphabet := everyByte()[:1+random.IntN(256)]
		texts[fmt.Sprint("random ", i)] = randomText(random, random.IntN(1<<(i/2)), alphabet, 1+random.IntN(1<<(i%10)))
	}
	for name, text := range texts {
		got, err := unpack(pack(t, text, 1+8*(len(text)/4%2)))
		if err != nil || !bytes.Equal(got, text) {
			t.Errorf("%s: got %d of %d bytes, and: %v", name, len(got), len(text), err)
		}
	}
}

// A block lists the bytes that it uses as rows of 16 bits, so the choice of bytes can spell a mark.
func TestAMarkInsideABlockIsPassedOver(t *testing.T) {
	var alphabet []byte
	for value := range markBits {
		if uint64(blockMark)>>(markBits-1-value)&1 == 1 {
			alphabet = append(alphabet, byte(value))
		}
	}
	// With no runs, no count adds a byte of its own.
	text := slices.Compact(randomText(rand.New(rand.NewPCG(3, 4)), 550_000, alphabet, 1))
	packed := pack(t, text, 1)
	input := window{source: bytes.NewReader(packed)}
	input.extend(0)
	if second, _ := input.findBlock(32 + markBits); second > 200 {
		t.Fatalf("the first block has no false mark: the next is at bit %d", second)
	}
	if got, err := unpack(packed); err != nil || !bytes.Equal(got, text) {
		t.Errorf("got %d of %d bytes, and: %v", len(got), len(text), err)
	}
}

func TestStreamsAndPadding(t *testing.T) {
	one, empty, two := pack(t, []byte("one "), 1), pack(t, nil, 9), pack(t, []byte("two"), 9)
	got, err := unpack(slices.Concat(one, empty, make([]byte, 2*windowBytes), two, one, make([]byte, 3)))
	if string(got) != "one twoone " || err != nil {
		t.Errorf("got %q, and: %v", got, err)
	}
	if _, err := unpack(slices.Concat(one, []byte("\x00more"))); err == nil {
		t.Error("text after the padding was dropped")
	}
}

func TestAnInputThatEndsEarly(t *testing.T) {
	packed := pack(t, randomText(rand.New(rand.NewPCG(5, 6)), 250_000, []byte("abcdef"), 2), 1)
	broken := errors.New("broken")
	for size := len(packed) - 1; size >= 0; size -= 1 + (len(packed)-size)/4 {
		if _, err := unpack(packed[:size]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut to %d of %d bytes, it gave: %v", size, len(packed), err)
		}
		failing := io.MultiReader(bytes.NewReader(packed[:size]), iotest.ErrReader(broken))
		if _, err := io.ReadAll(NewReader(failing)); !errors.Is(err, broken) {
			t.Errorf("failing after %d bytes, it gave: %v", size, err)
		}
	}
}

func TestNoChangedBitGivesOtherText(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(7, 8)), 600, []byte("abcdefgh"), 6)
	packed := pack(t, text, 9)
	for bit := range 8 * len(packed) {
		changed := bytes.Clone(packed)
		changed[bit/8] ^= 1 << (bit % 8)
		if got, err := unpack(changed); err == nil && !bytes.Equal(got, text) {
			t.Errorf("bit %d changed the text unnoticed", bit)
		}
	}
}

func FuzzAgainstTheStandardLibrary(f *testing.F) {
	f.Add(pack(f, []byte("aaaaaaab, and some more text"), 9))
	f.Add(pack(f, bytes.Repeat([]byte("abc"), 9000), 1))
	f.Fuzz(func(t *testing.T, packed []byte) {
		const most = 4 << 20
		got, err := io.ReadAll(io.LimitReader(NewReader(bytes.NewReader(packed)), most))
		want, stdErr := io.ReadAll(io.LimitReader(stdbzip2.NewReader(bytes.NewReader(packed)), most))
		if err == nil && stdErr == nil && !bytes.Equal(got, want) {
			t.Errorf("got %d bytes, and the standard library %d others", len(got), len(want))
		}
	})
}
