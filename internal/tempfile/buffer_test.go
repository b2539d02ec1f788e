package tempfile

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestBufferGivesBackAnyRange(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	pick, want := rand.New(random), make([]byte, 2*reserveBytes)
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
