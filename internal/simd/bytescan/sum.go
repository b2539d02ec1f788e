package bytescan

import "encoding/binary"

// Sum adds up the bytes of data, modulo 256.
func Sum(data []byte) byte {
	if sum, ok := sumVector(data); ok {
		return sum
	}
	return sumPortable(data)
}

func sumPortable(data []byte) byte {
	const evens = 0x00ff00ff00ff00ff
	var lanes uint64
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data)
		lanes = (lanes + word&evens + word>>8&evens) & evens
	}
	sum := byte(lanes * 0x0001000100010001 >> 48)
	for _, c := range data {
		sum += c
	}
	return sum
}
