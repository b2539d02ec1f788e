package rowchute_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/parsers/fix"
	"github.com/rowchute/rowchute/parsers/xml"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func xmlJob(input string, out io.Writer) *rowchute.Job {
	job, lines := rowchute.NewJob(), text.New()
	lines.Writer, lines.Format = out, "jsonl"
	job.Sources = []udx.Source{rowchute.Reader("in.xml", strings.NewReader(input))}
	job.Parsers, job.Destination = []udx.Parser{xml.New()}, lines
	return job
}

func TestLateValuesDecideTypesAndRowsKeepTheirOrder(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var input, want strings.Builder
	input.WriteString("<rs>\n")
	for i := range 100_000 {
		fmt.Fprintf(&input, "<r n='%d'><code>%d</code></r>\n", i, i)
		fmt.Fprintf(&want, `{"attr_n":%d,"code_text":"%d"}`+"\n", i, i)
	}
	input.WriteString("<r n='-1'><code>007</code><late>true</late></r></rs>")
	want.WriteString(`{"attr_n":-1,"code_text":"007","late_text":true}` + "\n")

	var got bytes.Buffer
	if _, err := xmlJob(input.String(), &got).Run(t.Context()); err != nil || got.String() != want.String() {
		t.Errorf("got %d bytes that differ from the %d wanted, and: %v", got.Len(), want.Len(), err)
	}

	job := xmlJob(input.String(), io.Discard)
	job.Columns, job.Declare = []string{"late_text"}, []string{"late_text=date"}
	if _, err := job.Run(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "in.xml, line 100002, record 100001: ") {
		t.Errorf("a misfit in the last record gave: %v", err)
	}
}

// losing is a destination whose server drops a row in silence.
type losing struct {
	udx.Destination
	udx.Load
	committed bool
}

func (l *losing) Begin(ctx context.Context, opts udx.LoadOptions) (_ udx.Load, err error) {
	l.Load, err = l.Destination.Begin(ctx, opts)
	return l, err
}

func (l *losing) Copy(ctx context.Context, table udx.Table, mode udx.Mode, rows udx.Rows) (int64, error) {
	n, err := l.Load.Copy(ctx, table, mode, rows)
	return n - 1, err
}

func (l *losing) Commit(context.Context) error {
	l.committed = true
	return nil
}

func TestAShortCountIsNeverCommitted(t *testing.T) {
	job := xmlJob("<rs><r>1</r><r>2</r></rs>", io.Discard)
	lossy := &losing{Destination: job.Destination}
	job.Destination = lossy
	summary, err := job.Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "accepted 1 of the 2 rows") || lossy.committed || summary.Rows != 0 {
		t.Errorf("committed: %v, rows: %d, error: %v", lossy.committed, summary.Rows, err)
	}
}

func TestToJSON(t *testing.T) {
	for _, c := range []struct {
		newParser   func() udx.Parser
		input, want string
	}{
		{
			func() udx.Parser { return xml.New() },
			`<rss><item k="007"><t>a"</t><t>b</t></item></rss>`, `{"attr_k":"007","t_text":"\"a\"\"\",b"}`,
		},
		{
			func() udx.Parser { return fix.New() },
			"8=FIX.4.4|35=D|44=1.50|10=000|", `{"8":"FIX.4.4","35":"D","44":"1.50","10":"000"}`,
		},
	} {
		udxtest.Filter(t, func() udx.Filter { return rowchute.ToJSON(c.newParser()) }, []byte(c.input))
		var got bytes.Buffer
		err := rowchute.ToJSON(c.newParser()).Apply(t.Context(), udx.Input{Reader: strings.NewReader(c.input)}, func(in udx.Input) error {
			_, err := got.ReadFrom(in)
			return err
		})
		if err != nil || got.String() != c.want+"\n" {
			t.Errorf("got %s, and: %v; want %s", &got, err, c.want)
		}
	}
}

func TestTextDestinationConforms(t *testing.T) {
	udxtest.Destination(t, func() udx.Destination {
		d := text.New()
		d.Writer = io.Discard
		return d
	}, "t", nil)
}

// Flags are one namespace, so a name must mean the same kind of value everywhere.
func TestParametersOfOneNameAgree(t *testing.T) {
	types := map[string]string{}
	for _, p := range rowchute.JobParams() {
		types[p.Name] = p.Type()
	}
	for _, plugin := range rowchute.NewRegistry(plugins.All()...).Plugins() {
		udxtest.Spec(t, plugin)
		for _, p := range plugin.Spec().Params {
			if known, ok := types[p.Name]; ok && known != p.Type() {
				t.Errorf("%s is a %s in %s, and a %s elsewhere", p.Name, p.Type(), plugin.Spec().Name, known)
			}
			types[p.Name] = p.Type()
		}
	}
}

func TestTooManyFieldsNameTheirLine(t *testing.T) {
	var input strings.Builder
	for i := range udx.MaxFields + 10 {
		fmt.Fprintf(&input, "<r k%d='1'/>\n", i+1)
	}
	_, err := xmlJob(input.String(), io.Discard).Run(t.Context())
	var fault *udx.DataError
	if !errors.As(err, &fault) || !strings.Contains(fault.Reason, fmt.Sprintf(`"@k%d"`, fault.Line)) {
		t.Errorf("got %v, want the line of the field that it names", err)
	}
}
