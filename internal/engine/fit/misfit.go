package fit

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// Misfit is a value that its column cannot hold.
type Misfit struct {
	Column *Column
	Value  string // its start
	Null   bool
	Why    error
}

// Reason says what is wrong.
func (m *Misfit) Reason() string {
	if m.Null {
		return fmt.Sprintf("column %q needs a value, and the record has none", m.Column.Name)
	}
	to := m.Column.Type
	if m.Column.Declared.Kind != udx.Unknown && to.Kind == udx.Text {
		to = m.Column.Declared
	}
	return fmt.Sprintf("%q does not fit column %q, which is %s: %v", m.Value, m.Column.Name, to, m.Why)
}

// Explain puts the reason into an error, with what would let the value in.
func (m *Misfit) Explain(fault *udx.DataError) {
	fault.Reason = m.Reason()
	fault.Fix, fault.ColumnFix = m.fixes()
}

// fixes are as in udx.DataError.
func (m *Misfit) fixes() (fix, columnFix string) {
	name, kind := m.Column.Name, m.Column.Type.Kind
	binary := fmt.Sprintf("give the field a binary column with --rename %s=%s_2 --type %s_2=binary", name, name, name)
	if m.Null || m.Column.Entry != nil || m.Column.Declared.Kind != udx.Unknown {
		return "", ""
	}
	if errors.Is(m.Why, errSpelling) {
		return fmt.Sprintf("--type %s=%s reads it as a number", name, kind), ""
	}
	if errors.Is(m.Why, errOtherKind) || errors.Is(m.Why, errReading) {
		if declaration := value.Suggest(kind, []byte(m.Value)); declaration != "" {
			return fmt.Sprintf("--type %s=%s says how to read it", name, declaration), ""
		}
	}
	switch {
	case errors.Is(m.Why, errNUL):
		return "--bad-values replace puts U+FFFD in its place", binary
	case kind == udx.Text && m.Column.From.Kind == udx.Binary:
		return "", binary
	case kind == udx.Text || kind == udx.Binary:
		return "lengthen the column in the database if it can be", "leave the field out with --columns"
	}
	return cmp.Or(m.Column.Advice, "change the column's type in the database"), "leave the field out with --columns"
}
