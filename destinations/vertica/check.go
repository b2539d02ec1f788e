package vertica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/destinations/internal/sqlcheck"
	"github.com/rowchute/rowchute/destinations/internal/sqlload"
	"github.com/rowchute/rowchute/internal/format/sqldialect"
	"github.com/rowchute/rowchute/udx"
)

var _ udx.Checker = (*Destination)(nil)

// Check implements udx.Checker.
func (d *Destination) Check(ctx context.Context, opts udx.CheckOptions, report func(udx.Finding)) error {
	config, err := d.config()
	if err != nil {
		return err
	}
	plain := &Destination{Server: d.Server, ResourcePool: d.ResourcePool}
	connection, err := plain.Connect(ctx)
	if err != nil {
		return err
	}
	target := sqlcheck.Target{
		Kind:       sqlcheck.Vertica,
		Dialect:    sqldialect.Vertica,
		Connection: connection.(*sqlload.Connection),
	}
	if d.ResourcePool != "" {
		target.LoginGrant = fmt.Sprintf(
			"GRANT USAGE ON RESOURCE POOL %s TO %s;",
			sqldialect.Quote(d.ResourcePool),
			sqldialect.Quote(config.User),
		)
	}
	target.Cases = append([]sqlcheck.Case{
		{Subject: "FOR UPDATE takes the exclusive lock", Run: checkLock},
		{
			Subject: "more than 1,600 columns",
			Run:     checkWidth,
			Fix:     "upgrade Vertica, or load fewer columns with --columns",
		},
		{Subject: "--segment-by, --order-by and --partition-by", Run: plain.checkDesign},
		{
			Subject: "--flex",
			Run:     plain.checkFlex,
			Fix:     "for --flex, install the flex table package and grant EXECUTE on public.FJSONPARSER",
		},
	}, functionCases()...)
	return sqlcheck.Run(ctx, target, opts, report)
}

var integer = udx.Type{Kind: udx.Integer}

// checkLock looks for the lock on which loading each thing only once depends.
func checkLock(p *sqlcheck.Probe) {
	table := p.Table(p.Column("n", integer))
	p.Load(table, udx.Append, nil)
	p.Exec(lockSQL(table.Name))
	_, bare := sqldialect.Vertica.Split(table.Name)
	held := fmt.Sprintf(
		"v_monitor.locks WHERE object_name LIKE %s AND lock_mode = 'X' LIMIT 1",
		sqldialect.Vertica.Literal("%"+bare),
	)
	p.Expect([]string{"lock_mode"}, held, sqlcheck.Rows{{"X"}})
	_ = p.Reader().Rollback(context.Background()) // a session that cannot has lost its lock anyway
}

func checkWidth(p *sqlcheck.Probe) {
	const width = 1601
	table, row := p.Table(), make([]any, width)
	for i := range row {
		table.Columns, row[i] = append(table.Columns, p.Column(fmt.Sprint("n", i+1), integer)), fmt.Sprint(i+1)
	}
	p.Load(table, udx.Append, sqlcheck.Rows{row})
	p.Expect([]string{fmt.Sprint("n", width)}, p.Quoted(table), sqlcheck.Rows{{fmt.Sprint(width)}})
}

func (d *Destination) checkDesign(p *sqlcheck.Probe) {
	designed := *d
	designed.SegmentBy, designed.OrderBy, designed.PartitionBy = []string{"n"}, []string{"at", "n"}, []string{"at"}
	p.Using(&designed, func() {
		table := p.Table(p.Column("n", integer), p.Column("at", udx.Type{Kind: udx.TimestampTZ}))
		p.Load(table, udx.Append, sqlcheck.Rows{{"1", "2024-01-31 12:00:00Z"}})
		p.Expect([]string{"n"}, p.Quoted(table), sqlcheck.Rows{{"1"}})
	})
}

func (d *Destination) checkFlex(p *sqlcheck.Probe) {
	flex := *d
	flex.Flex = true
	columns := []udx.Column{{Name: "note", Type: udx.Type{Kind: udx.Text}}}
	p.Using(&flex, func() {
		const awkward = "a|'\"\\\n😀"
		table, short := p.Table(), p.Table()
		p.LoadHeld(table, udx.Append, sqlcheck.Hold(columns, sqlcheck.Rows{{awkward}}))
		p.Expect([]string{"public.MAPLOOKUP(__raw__, 'note')"}, p.Quoted(table), sqlcheck.Rows{{awkward}})
		p.Exec("CREATE FLEX TABLE " + p.Quoted(short) + " (note VARCHAR(3))")
		p.Refused("a value too long for its real column", func() {
			p.LoadHeld(short, udx.Append, sqlcheck.Hold(columns, sqlcheck.Rows{{"four"}}))
		})
	})
}

// functionCall is a COPY through some of the library's functions, each written as %s.
type functionCall struct {
	functions []string
	clause    string
	// input has one record, whose value is 7 in the column n_text or FIX34. A loader has none:
	// it is given nothing to connect to, and passes if the sidecar says so.
	input string
}

func functionCases() []sqlcheck.Case {
	const (
		xml, fix = "<item><n>7</n></item>", "8=FIX.4.2\x019=10\x0135=0\x0134=7\x0110=169\x01"
		flex     = " PARSER public.FJSONPARSER()"
		loader   = "WITH SOURCE %s() PARSER %s()"
	)
	var cases []sqlcheck.Case
	for _, call := range []functionCall{
		{[]string{"XmlParser"}, "FROM STDIN PARSER %s()", xml},
		{[]string{"FixParser"}, "FROM STDIN PARSER %s()", fix},
		{[]string{"RowchuteParser"}, "FROM STDIN PARSER %s(parser='fix')", fix},
		{[]string{"XmlFilter"}, "FROM STDIN FILTER %s()" + flex, xml},
		{[]string{"FIXFilter"}, "FROM STDIN FILTER %s()" + flex, fix},
		{[]string{"RowchuteFilter"}, "FROM STDIN FILTER %s(parser='fix')" + flex, fix},
		{[]string{"JDBCSource", "JDBCLoader"}, loader, ""},
		{[]string{"ActiveMQSource", "ActiveMQLoader"}, loader, ""},
		// It has a default, which may well exist.
		{[]string{"SparkSqlSource", "SparkSqlLoader"}, "WITH SOURCE %s() PARSER %s(connect='@rowchute_absent')", ""},
		{[]string{"RowchuteSource", "RowchuteLoader"}, loader, ""},
		{[]string{"inferDdl"}, "SELECT %s('', '', '')", ""},
	} {
		cases = append(cases, sqlcheck.Case{
			Subject: "calling " + strings.Join(call.functions, " and "),
			Run:     call.run,
			Fix: "see that rowchute serve runs on each node, " +
				"and that the library is of its release and was built for this server",
		})
	}
	return cases
}

func (call functionCall) run(p *sqlcheck.Probe) {
	var names []any
	for _, function := range call.functions {
		p.Do(func(ctx context.Context) error {
			schemas, err := p.Reader().Query(ctx,
				"SELECT schema_name FROM v_catalog.user_functions "+
					"WHERE LOWER(function_name) = '"+strings.ToLower(function)+
					"'")
			if len(schemas) > 0 {
				names = append(names, sqldialect.Quote(schemas[0][0])+"."+function)
			} else if err == nil {
				p.Skip("it is not installed, or not granted to the user")
			}
			return err
		})
	}
	if len(names) < len(call.functions) {
		return
	}
	// A filter's key for a FIX field is its tag, and a parser's column has FIX before that.
	table := p.Table(p.Column("n_text", integer), p.Column("FIX34", integer), p.Column("34", integer))
	p.Load(table, udx.Append, nil)
	sql := fmt.Sprintf(call.clause, names...)
	if !strings.HasPrefix(sql, "SELECT") {
		sql = "COPY " + p.Quoted(table) + " " + sql + " ABORT ON ERROR"
	}
	if call.input == "" {
		p.Do(func(ctx context.Context) error { return sidecarAnswers(p.Reader().Query(ctx, sql)) })
		return
	}
	p.Do(func(ctx context.Context) error {
		c := p.Reader().(*conn)
		ctx, cancel := c.settings.Waiting(ctx)
		defer cancel()
		return explain(c.session.CopyBytes(ctx, sql, []byte(call.input)))
	})
	p.Expect([]string{`COALESCE(n_text, "FIX34", "34")`}, p.Quoted(table), sqlcheck.Rows{{"7"}})
}

// sidecarAnswers takes the sidecar's own complaint of a missing location as proof that the call reached it.
func sidecarAnswers(_ [][]string, err error) error {
	if err == nil {
		return errors.New("a call with no location was not refused")
	}
	complaints := []string{"connect is required", "rowchute_absent", "the arguments are a URL"}
	if slices.ContainsFunc(complaints, func(words string) bool { return strings.Contains(err.Error(), words) }) {
		return nil
	}
	return err
}
