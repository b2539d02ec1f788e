package fileset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/spool"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

const (
	maxPartitions = 10000
	// sortBytes bounds the rows that wait in memory for their partition's turn.
	sortBytes = 16 << 20
	// maxNameBytes is the longest name that file systems take.
	maxNameBytes = 255
	// nullPartition is how Hive, Spark and Vertica spell NULL in a folder's name.
	nullPartition = "__HIVE_DEFAULT_PARTITION__"
)

// findColumns returns the indexes of the named columns, or nil if one is missing.
func findColumns(columns []udx.Column, names []string) ([]int, error) {
	var found []int
	for _, name := range names {
		i := slices.IndexFunc(columns, func(c udx.Column) bool { return udx.SameName(c.Name, name) })
		if i < 0 || slices.Contains(found, i) {
			return nil, udx.Usagef("cannot partition by %q: name each column once, out of %s", name, strings.Join(sqldialect.Names(columns), ", "))
		}
		found = append(found, i)
	}
	return found, nil
}

// withKeysLast returns the columns in the order that readers give them.
func withKeysLast(columns []udx.Column, keys []int) []udx.Column {
	var ordered []udx.Column
	for i, c := range columns {
		if !slices.Contains(keys, i) {
			ordered = append(ordered, c)
		}
	}
	for _, i := range keys {
		ordered = append(ordered, columns[i])
	}
	return ordered
}

type partitionKey struct {
	name string
	// prefix is "name=", and field is zero if the rows lack the column.
	prefix []byte
	field  udx.FieldID
	// decimal is set if one value may have several spellings.
	decimal bool
}

func newPartitionKey(c udx.Column, field udx.FieldID) (partitionKey, error) {
	if !slices.Contains([]udx.Kind{udx.Text, udx.Integer, udx.Decimal, udx.Boolean, udx.Date}, c.Type.Kind) {
		return partitionKey{}, udx.Usagef("cannot partition by %s, whose type is %s: choose text, a whole or decimal number, a boolean or a date", c.Name, c.Type)
	}
	return partitionKey{c.Name, append(appendEscaped(nil, []byte(c.Name)), '='), field, c.Type.Kind == udx.Decimal}, nil
}

// appendFolder appends the key's part of a row's path, and a slash.
func (k *partitionKey) appendFolder(dst []byte, b *udx.Batch, row int) ([]byte, error) {
	start := len(dst)
	dst = append(dst, k.prefix...)
	cells := b.Row(row)
	i := slices.IndexFunc(cells, func(c udx.Cell) bool { return c.Field == k.field })
	if i < 0 {
		return append(dst, nullPartition+"/"...), nil
	}
	v := b.Value(cells[i])
	if k.decimal {
		if _, scale, ok := value.Plain(v); ok {
			v, _ = value.TrimScale(v, scale, 0)
		}
	}
	switch string(v) {
	case "":
		return dst, fmt.Errorf("column %s is empty, which a folder's name cannot tell from NULL; partition by another column", k.name)
	case nullPartition:
		dst = append(dst, "%5F"+nullPartition[1:]...)
	default:
		dst = appendEscaped(dst, v[:min(len(v), maxNameBytes)])
	}
	if len(dst)-start > maxNameBytes {
		return dst, fmt.Errorf("column %s makes a folder's name longer than %d bytes; partition by another column", k.name, maxNameBytes)
	}
	return append(dst, '/'), nil
}

// appendEscaped escapes the ASCII that is not safe in every path, URL and glob.
// Other characters stay, since Hive and Spark take each escape for a character.
func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range text {
		if c >= 0x80 || c-'0' <= 9 || (c|0x20)-'a' < 26 || c == '-' || c == '_' || c == '.' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}

// sorter gathers rows by partition, on disk, so that each partition can then be
// written whole whatever order its rows came in.
type sorter struct {
	spool   spool.Spool
	numbers map[string]int
	folders []string
	waiting []spool.Packer
	held    int
}

func (s *sorter) add(folder []byte, b *udx.Batch, row int) error {
	n, ok := s.numbers[string(folder)]
	if !ok {
		n = len(s.folders)
		if n == maxPartitions {
			return fmt.Errorf("the rows fall into more than %d partitions, such as %q; partition by a column with fewer values", maxPartitions, folder)
		}
		s.folders, s.waiting = append(s.folders, string(folder)), append(s.waiting, spool.Packer{})
		s.numbers[s.folders[n]] = n
	}
	p := &s.waiting[n]
	s.held -= p.Size()
	p.Add(b, row, row+1)
	s.held += p.Size()
	if 2*s.held >= sortBytes { // buffers have up to twice the room they use
		return s.spill()
	}
	if p.Size() >= udx.BatchBytes {
		return s.write(n)
	}
	return nil
}

func (s *sorter) write(n int) error {
	s.held -= s.waiting[n].Size()
	block, err := s.spool.Write(0, &s.waiting[n])
	s.spool.Add(n, block)
	s.waiting[n] = spool.Packer{}
	return err
}

func (s *sorter) spill() (err error) {
	for n := 0; n < len(s.waiting) && err == nil; n++ {
		if s.waiting[n].Size() > 0 {
			err = s.write(n)
		}
	}
	return err
}

// folderOf appends the path of a row's partition.
func (w *tableWriter) folderOf(dst []byte, b *udx.Batch, row int) (_ []byte, err error) {
	for i := 0; i < len(w.keys) && err == nil; i++ {
		dst, err = w.keys[i].appendFolder(dst, b, row)
	}
	return dst, err
}

func (w *tableWriter) sort(ctx context.Context, s *sorter) error {
	var folder []byte
	err := w.rows.Each(ctx, func(b *udx.Batch) (err error) {
		for row := range b.Rows {
			if folder, err = w.folderOf(folder[:0], b, row); err != nil {
				err = w.rows.Reject(b, row, err)
			} else {
				err = s.add(folder, b, row)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, s.spill())
}

func (w *tableWriter) writePartitions(ctx context.Context) error {
	s := &sorter{numbers: map[string]int{}}
	defer s.spool.Close()
	if err := w.sort(ctx, s); err != nil {
		return err
	}
	var b udx.Batch
	for n, folder := range s.folders {
		for _, block := range s.spool.Blocks(n) {
			b.Reset()
			if err := cmp.Or(ctx.Err(), block.Read(nil, &b)); err != nil {
				return err
			}
			if err := w.add(folder, &b); err != nil {
				return err
			}
		}
		if err := w.closeFile(); err != nil {
			return err
		}
	}
	return nil
}
