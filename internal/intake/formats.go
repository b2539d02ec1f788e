package intake

import "github.com/rowchute/rowchute/udx"

// parserSink is the udx.Sink of one parser. Each format has paths of its own, so
// the XML element id, whose column is id_text, must not pass for a CSV file's id.
type parserSink struct {
	*streamSink
	parser string
}

func (s parserSink) Declare(f udx.Field) (udx.FieldID, error) {
	first, _ := s.firstAt.LoadOrStore([2]string{f.Part, f.Path}, declaration{s.parser, f.Name})
	if first := first.(declaration); first.parser != s.parser && !udx.SameName(first.name, f.Name) {
		f.Path += " as " + udx.FoldName(f.Name)
	}
	return s.streamSink.Declare(f)
}

type declaration struct{ parser, name string }
