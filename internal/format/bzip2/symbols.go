package bzip2

import "encoding/binary"

const (
	maxTables = 6
	// groupSymbols is how many symbols in a row use one table.
	groupSymbols = 50
)

// symbolDecoder undoes a block's Huffman codes and its move-to-front coding.
//
// The symbols 0 and 1 are the digits of a count of repeats of the latest byte, and
// the last symbol ends the block. Any other, less one, is a place in the list of
// recent bytes.
type symbolDecoder struct {
	tables [maxTables]huffmanTable
	// selectors has the table of each group.
	selectors []uint8
	recent    recentBytes
	// counts has how often each byte occurs in the output.
	counts [256]uint32

	lastSymbol int
	// size is the length of the output so far, and weight the worth of a count's next digit.
	size, weight int
}

// decode fills text, and returns how many bytes the block has.
func (d *symbolDecoder) decode(in *bitReader, text []byte) (int, error) {
	if err := d.readHeader(in); err != nil {
		return 0, err
	}
	d.counts, d.size, d.weight = [256]uint32{}, 0, 1
	for _, selector := range d.selectors {
		if in.overrun() {
			break
		}
		ended, err := d.decodeGroup(in, &d.tables[selector], text)
		if ended || err != nil {
			return d.size, err
		}
	}
	return 0, errDamaged
}

func (d *symbolDecoder) readHeader(in *bitReader) error {
	used := d.readAlphabet(in)
	tables, groups := in.read(3), in.read(15)
	if used == 0 || tables < 2 || tables > maxTables {
		return errDamaged
	}
	d.lastSymbol, d.selectors = used+1, d.selectors[:0]
	recentTables := recentBytes{0x050403020100}
	for range groups {
		place := 0
		for place < tables && in.read(1) == 1 {
			place++
		}
		if place == tables {
			return errDamaged
		}
		d.selectors = append(d.selectors, recentTables.moveToFront(uint8(place)))
	}
	for i := range tables {
		if err := d.tables[i].read(in, used+2); err != nil {
			return err
		}
	}
	return nil
}

// readAlphabet lists the bytes that the block uses, and returns their number.
func (d *symbolDecoder) readAlphabet(in *bitReader) (used int) {
	d.recent = recentBytes{}
	rows := in.read(16)
	for row := range 16 {
		if rows&(0x8000>>row) == 0 {
			continue
		}
		columns := in.read(16)
		for column := range 16 {
			if columns&(0x8000>>column) != 0 {
				d.recent[used/8] |= uint64(16*row+column) << (used % 8 * 8)
				used++
			}
		}
	}
	return used
}

// decodeGroup reports whether the block has ended.
func (d *symbolDecoder) decodeGroup(in *bitReader, table *huffmanTable, text []byte) (ended bool, err error) {
	data, position, size, weight := in.data, uint(in.position), d.size, d.weight
	for range groupSymbols {
		word := binary.BigEndian.Uint64(data[position/8:]) << (position % 8)
		c := table.quick[word>>(64-quickBits)]
		if c == 0 {
			c = table.long(word)
		}
		if c == 0 {
			position, err = position+maxCodeBits, errDamaged
			break
		}
		position += c.length()
		symbol := c.symbol()
		if symbol == d.lastSymbol {
			ended = true
			break
		}
		value, count := byte(d.recent[0]), 1
		if symbol < 2 {
			count, weight = weight<<symbol, 2*weight
		} else {
			value, weight = d.recent.moveToFront(uint8(symbol-1)), 1
		}
		if size+count > maxBlockBytes {
			err = errDamaged
			break
		}
		fill(text[size:], value, count)
		d.counts[value] += uint32(count)
		size += count
	}
	in.position, d.size, d.weight = int(position), size, weight
	return ended, err
}

// recentBytes is a list of bytes, the latest first. It keeps them in words, so
// that eight move at a time.
type recentBytes [32]uint64

// moveToFront returns the byte at a place, which becomes the first.
func (r *recentBytes) moveToFront(place uint8) byte {
	last, shift := place/8, place%8*8
	word := r[last]
	carry := word >> shift & 0xFF
	for i := range last {
		r[i], carry = r[i]<<8|carry, r[i]>>56
	}
	r[last] = word ^ (word^(word<<8|carry))&(0x100<<shift-1)
	return byte(word >> shift)
}
