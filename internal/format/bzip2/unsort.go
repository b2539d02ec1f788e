package bzip2

const (
	lanes = 8
	// A stretch starts at each multiple of stretchSpacing, and ends before the next that it meets.
	stretchSpacing = 1 << 10
	maxStretches   = maxBlockBytes/stretchSpacing + 1
	laneBytes      = maxBlockBytes/lanes + 2
)

// unsorter undoes the Burrows-Wheeler transform.
//
// The text is a chain of links through a table too large for the cache, and each
// link must wait for the one before. So the chain is cut into stretches, several
// of which are followed at once, and these are then joined in order.
type unsorter struct {
	// links has, for each row of the sorted text, its byte and 256 times the row that follows.
	links     [1 << 20]uint32
	stretches [maxStretches]stretch
	// followed has the bytes of each lane in turn.
	followed [lanes * laneBytes]byte
}

// stretch is followed[start:end], after which the chain goes on at the row next.
type stretch struct{ start, end, next uint32 }

// unsort turns a block into its text, in place. Counts has how often each byte occurs.
func (u *unsorter) unsort(block []byte, origin int, counts *[256]uint32) {
	u.link(block, counts)
	count := (len(block) + stretchSpacing - 1) / stretchSpacing
	if count < 2*lanes {
		u.follow(block, uint32(origin), false)
		return
	}
	u.followStretches(count)
	// A text that repeats itself has a short chain, which is simply gone round again.
	for done, row := 0, uint32(origin); done < len(block); {
		if row%stretchSpacing != 0 {
			n, next := u.follow(block[done:], row, true)
			done, row = done+n, next
			continue
		}
		s := u.stretches[row/stretchSpacing]
		done, row = done+copy(block[done:], u.followed[s.start:s.end]), s.next
	}
}

func (u *unsorter) link(block []byte, counts *[256]uint32) {
	var rows [256]uint32
	for value := 1; value < len(rows); value++ {
		rows[value] = rows[value-1] + counts[value-1]
	}
	for i, value := range block {
		u.links[rows[value]%uint32(len(u.links))] = uint32(i)<<8 | uint32(value)
		rows[value]++
	}
}

// follow fills text from a row on. It may be told to stop where a stretch starts.
func (u *unsorter) follow(text []byte, row uint32, stop bool) (n int, next uint32) {
	for n < len(text) && (!stop || row%stretchSpacing != 0) {
		link := u.links[row]
		text[n], row = byte(link), link>>8
		n++
	}
	return n, row
}

// followStretches has each lane take one stretch after another, until none is
// left for one of them. The others' last stretches end early, in mid-chain.
func (u *unsorter) followStretches(count int) {
	var rows [lanes]uint32
	var open [lanes]*stretch
	for lane := range lanes {
		rows[lane], open[lane] = uint32(lane*stretchSpacing), &u.stretches[lane]
		open[lane].start = uint32(lane * laneBytes)
	}
	for taken, step, idle := lanes, 0, false; !idle; {
		step = u.stepLanes(&rows, step)
		for lane, row := range rows {
			end := uint32(lane*laneBytes + step)
			open[lane].end, open[lane].next = end, row
			switch {
			case row%stretchSpacing != 0:
			case taken == count:
				idle = true
			default:
				rows[lane], open[lane] = uint32(taken*stretchSpacing), &u.stretches[taken]
				*open[lane] = stretch{start: end, end: end}
				taken++
			}
		}
	}
	// A stretch that was taken in the last round is still empty, and needs its first link.
	for lane, s := range open {
		if s.start == s.end {
			link := u.links[rows[lane]]
			u.followed[s.start], s.end, s.next = byte(link), s.end+1, link>>8
		}
	}
}

// stepLanes follows all the lanes until one of them ends its stretch, and returns the next step.
func (u *unsorter) stepLanes(rows *[lanes]uint32, step int) int {
	for ended := uint32(0); ended>>31 == 0; step++ {
		text := (*[(lanes-1)*laneBytes + 1]byte)(u.followed[step:])
		for lane, row := range rows {
			link := u.links[row%uint32(len(u.links))]
			text[lane*laneBytes], rows[lane] = byte(link), link>>8
			ended |= link>>8%stretchSpacing - 1 // only zero wraps round
		}
	}
	return step
}
