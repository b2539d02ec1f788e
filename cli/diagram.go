package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/udx"
)

// printDiagram prints tables and their links as a Mermaid entity relationship diagram.
func printDiagram(w io.Writer, tables []rowchute.TableSummary) error {
	var out strings.Builder
	out.WriteString("erDiagram\n")
	for _, table := range tables {
		if table.Parent != "" {
			fmt.Fprintf(&out, "  %s ||--o{ %s : %s\n", entity(table.Parent), entity(table.Name), udx.ParentRowID)
		}
	}
	for _, table := range tables {
		fmt.Fprintf(&out, "  %s {\n", entity(table.Name))
		for _, c := range table.Table.Columns {
			fmt.Fprintf(&out, "    %s %s%s\n", c.Type.Kind, attribute(c.Name), keyMark(c.Name))
		}
		out.WriteString("  }\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// entity quotes a table's name, so that it cannot be one of Mermaid's keywords.
func entity(name string) string { return `"` + udx.CleanName(name) + `"` }

// attribute makes a column's name one that Mermaid takes for a name and nothing else.
func attribute(name string) string {
	name = udx.CleanName(name)
	isKeyword := strings.EqualFold(name, "PK") || strings.EqualFold(name, "FK") || strings.EqualFold(name, "UK")
	if isKeyword || name == "" || unicode.IsDigit([]rune(name)[0]) {
		return "_" + name
	}
	return name
}

func keyMark(column string) string {
	switch column {
	case udx.RowID:
		return " PK"
	case udx.ParentRowID:
		return " FK"
	}
	return ""
}
