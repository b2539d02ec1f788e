package tempfile

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestBufferGivesBackAnyRange(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	pick, want := rand.New(random), make([]byte, 2*segmentBytes)
	_, _ = random.Read(want) // it never fails
	var b Buffer
	defer b.Close()
	for size := 0; size < len(want); {
		part := want[size:min(len(want), size+[]int{1, writeBytes, pick.IntN(1000), pick.IntN(2 * inMemory)}[pick.IntN(4)])]
		if n, err := b.Write(part); n != len(part) || err != nil {
			t.Fatalf("wrote %d of %d bytes: %v", n, len(part), err)
		}
		size += len(part)
		from := pick.IntN(size + 1)
		got := make([]byte, size-from)
		if _, err := b.ReadAt(got, int64(from)); len(got) > 0 && err != nil || b.Size() != int64(size) || !bytes.Equal(got, want[from:size]) {
			t.Fatalf("bytes %d to %d of %d came back wrong: %v", from, size, b.Size(), err)
		}
	}
}

func TestDiscardSparesTheRest(t *testing.T) {
	want := bytes.Repeat([]byte("0123456"), 3*segmentBytes/7)
	var b Buffer
	defer b.Close()
	if _, err := b.Write(want); err != nil {
		t.Fatal(err)
	}
	const kept = 2*segmentBytes - 1
	b.Discard(kept+1, b.Size()-kept-1)
	b.Discard(5, kept-5)
	b.Discard(0, 5)
	got := make([]byte, 1)
	if _, err := b.ReadAt(got, kept); err != nil || got[0] != want[kept] {
		t.Errorf("the byte that was kept is %q: %v", got, err)
	}
	if _, err := b.ReadAt(got, 0); runtime.GOOS == "linux" && (err != nil || got[0] != 0) {
		t.Errorf("a discarded segment still holds %q: %v", got, err)
	}
}
