package orcfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"
)

func TestTheSpecificationsExamples(t *testing.T) {
	for want, got := range map[string][]byte{
		"0a2710":               appendInts(nil, []int64{10000, 10000, 10000, 10000, 10000}, unsigned),
		"5e035ca1ab1edeadbeef": appendInts(nil, []int64{23713, 43806, 57005, 48879}, unsigned),
		"c609020222424246":     appendInts(nil, []int64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}, unsigned),
		"6100":                 appendBytes(nil, make([]byte, 100)),
		"fe4445":               appendBytes(nil, []byte{0x44, 0x45}),
	} {
		if fmt.Sprintf("%x", got) != want {
			t.Errorf("got %x, want %s", got, want)
		}
	}
}

// readInts is a plain reader, which also refuses the deltas that overflow.
func readInts(t *rapid.T, data []byte, s sign) (values []int64) {
	in := bytes.NewReader(data)
	unpack := func(n, width int) (list []uint64) {
		packed := make([]byte, (n*width+7)/8)
		if n, _ := in.Read(packed); n != len(packed) {
			t.Fatal("a run is cut short")
		}
		for bit := range n * width {
			if bit%width == 0 {
				list = append(list, 0)
			}
			list[bit/width] = list[bit/width]<<1 | uint64(packed[bit/8]>>(7-bit%8)&1)
		}
		return list
	}
	add := func(wire uint64) {
		values = append(values, int64(wire))
		if s == signed {
			values[len(values)-1] = protowire.DecodeZigZag(wire)
		}
	}
	step := func(by int64, down bool) {
		last := values[len(values)-1]
		values = append(values, last+by)
		if by != 0 && (last+by < last) != down {
			t.Fatalf("the step %d from %d overflows", by, last)
		}
	}
	for in.Len() > 0 {
		head := int(unpack(1, 8)[0])
		if head>>6 == 0 {
			wire := unpack(1, 8*(head>>3+1))[0]
			for range head&7 + 3 {
				add(wire)
			}
			continue
		}
		n, code := (head&1)<<8|int(unpack(1, 8)[0]), head>>1&31
		width := map[int]int{0: 1, 1: 2, 3: 4, 7: 8, 15: 16, 23: 24, 27: 32, 28: 40, 29: 48, 30: 56, 31: 64}[code]
		if head>>6 == 1 {
			for _, wire := range unpack(n+1, width) {
				add(wire)
			}
			continue
		}
		base, _ := binary.ReadUvarint(in)
		first, _ := binary.ReadVarint(in)
		add(base)
		if code == 0 {
			for range n {
				step(first, first < 0)
			}
			continue
		}
		step(first, first < 0)
		for _, size := range unpack(n-1, width) {
			if first < 0 {
				size = -size
			}
			step(int64(size), first < 0)
		}
	}
	return values
}

func TestIntegersReadBack(t *testing.T) {
	number := rapid.OneOf(rapid.Int64Range(-3, 3), rapid.Int64(), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64, 1 << 62}))
	rapid.Check(t, func(t *rapid.T) {
		var values []int64
		s := sign(rapid.Bool().Draw(t, "signed"))
		for range rapid.IntRange(0, 8).Draw(t, "pieces") {
			n, step, jitter := number.Draw(t, "start"), number.Draw(t, "step"), rapid.Int64Range(1, 4).Draw(t, "jitter")
			for i := range rapid.SampledFrom([]int64{1, 2, 3, 4, 10, 11, 40, 511, 512, 513, 1100}).Draw(t, "length") {
				n += step + i*i%jitter
				if s == unsigned {
					n &= math.MaxInt64
				}
				values = append(values, n)
			}
		}
		if got := readInts(t, appendInts(nil, values, s), s); !slices.Equal(got, values) {
			t.Fatalf("got %v, want %v", got, values)
		}
	})
}

func TestRunsAreSmall(t *testing.T) {
	counting := make([]int64, 5120)
	for i := range counting {
		counting[i] = 1e12 + int64(i)*7
	}
	for _, values := range [][]int64{counting, make([]int64, 5120)} {
		if n := len(appendInts(nil, values, signed)); n > 100 {
			t.Errorf("ten runs took %d bytes", n)
		}
	}
}

func readBytes(data []byte) (values []byte) {
	for len(data) > 0 {
		if n := int(int8(data[0])); n >= 0 {
			values, data = append(values, bytes.Repeat(data[1:2], n+3)...), data[2:]
		} else {
			values, data = append(values, data[1:1-n]...), data[1-n:]
		}
	}
	return values
}

func TestBytesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var values []byte
		for range rapid.IntRange(0, 8).Draw(t, "pieces") {
			step := rapid.ByteRange(0, 1).Draw(t, "step")
			for i := range rapid.SampledFrom([]int{1, 2, 3, 127, 128, 129, 130, 131, 300}).Draw(t, "length") {
				values = append(values, step*byte(i))
			}
		}
		if got := readBytes(appendBytes(nil, values)); !bytes.Equal(got, values) {
			t.Fatalf("got %v, want %v", got, values)
		}
	})
}

func TestBooleansReadBackFromEachMark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		groups := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]bool{true, true, true, true, true, false}), 0, 100), 1, 6).Draw(t, "groups")
		var set bitset
		for _, group := range groups {
			set.mark()
			set.addAll(group)
		}
		s := set.encode(presentStream)
		for i := range groups {
			position := s.appendPosition(nil, i, None)
			packed := readBytes(s.plain[position[0]:])
			for n, want := range slices.Concat(groups[i:]...) {
				if bit := n + int(position[2]); (packed[bit/8]<<(bit%8) >= 0x80) != want {
					t.Fatalf("bit %d from group %d is wrong", n, i)
				}
			}
		}
	})
}
