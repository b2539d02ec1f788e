package xml

// skimAfter is how often an element repeats in a chunk before a survey skims it.
const skimAfter = 16

// skim passes over the content of n, from i, and reports whether it came to the end.
// All that a survey needs from inside a repeat is whether an item is there. Any
// fault is left for the parse to find.
func (s *scanner) skim(n *node, i int) (ended bool) {
	if i < s.skimmed || s.dtd != nil {
		return false
	}
	data := s.data
	for i = s.nameStarts.Next(i); i+len("</item>") <= len(data); i = s.nameStarts.Next(i + 1) {
		name := data[i+1:]
		if name[0] == '/' {
			name = name[1:]
		}
		if n.name.Leads(name) && endsName(name[len(n.name.Text)]) {
			if ended = n.endTag.Leads(data[i:]); ended {
				i += len(n.endTag.Text)
			}
			break
		}
		if string(name[:len(item)]) == item && endsName(name[len(item)]) || name[0] == '!' || name[0] == '?' {
			break
		}
	}
	s.skimmed = i
	return ended
}
