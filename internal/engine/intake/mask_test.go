package intake_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/engine/intake"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/parsers/fix"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

const logon = "8=FIX.4.4\x019=16\x0135=A\x01554=S3CRET\x0110=000\x01"

// oneMessage is a feed.
type oneMessage udx.Stream

func (oneMessage) Describe() udx.Description { return udx.Description{} }
func (oneMessage) Close() error              { return nil }

func (m oneMessage) Read(ctx context.Context, _ string, out udx.Output) error {
	return out.Parse(ctx, udx.Stream(m))
}

// passedOn returns all that the engine gets of a message: its values, and what a reject would keep.
func passedOn(t *testing.T, s udx.Stream, parsers ...udx.Parser) (text string, rejected bool) {
	t.Helper()
	in := &intake.Intake{Schema: schema.New(), Parsers: parsers}
	for _, newPlugin := range plugins.All() {
		switch plugin := newPlugin().(type) {
		case udx.Filter:
			in.Filters = append(in.Filters, plugin)
		case udx.Parser:
			if parsers == nil {
				in.Parsers = append(in.Parsers, plugin)
			}
		}
	}
	keep := func(origin *intake.Origin) {
		text += fmt.Sprintf("body %s\n", origin.Message.Body)
		for _, constant := range origin.Constants {
			text += fmt.Sprintf("constant %s\n", constant.Value)
		}
	}
	in.OnBadMessage = func(origin *intake.Origin, fault *udx.DataError) error {
		text, rejected = fmt.Sprintf("%v %s\n", fault, fault.Raw), true
		keep(origin)
		return nil
	}
	err := in.Read(t.Context(), []udx.Feed{oneMessage(s)}, "", func(b *udx.Batch) error {
		for _, cell := range b.Row(0) {
			text += fmt.Sprintf("value %s\n", b.Value(cell))
		}
		_, origin := in.Locate(b.Rows[0])
		keep(origin)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return text, rejected
}

func message(body string) udx.Stream {
	return udx.Stream{Name: "m", Message: &udx.Message{Body: []byte(body)}}
}

func withConstant(s udx.Stream, value string, decoded bool) udx.Stream {
	s.Constants = []udx.Constant{{Field: udx.Field{Path: "c", Name: "c"}, Value: []byte(value)}}
	s.Message.Decoded = decoded
	return s
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestTheEngineGetsNoSecretOfAMessage(t *testing.T) {
	garbled := "8=FIX.4.4\x019=5\x0135=A\x01554=S3CRET\x01junk"
	for name, s := range map[string]udx.Stream{
		"parsed":     message(logon),
		"garbled":    message(garbled),
		"compressed": message(gzipped(garbled)),
		"UTF-16":     message(strings.Join(strings.Split(logon, ""), "\x00") + "\x00"),
		"unparsed":   withConstant(message(logon), logon, true),
		"header":     withConstant(message(`{"cut`), logon, false),
		"map":        withConstant(message(strings.ReplaceAll("<map>"+logon, "\x01", "&#x1;")), logon, true),
	} {
		before := string(s.Message.Body)
		text, _ := passedOn(t, s)
		if strings.Contains(strings.ReplaceAll(text, "\x00", ""), "S3CRET") || !strings.Contains(text, "554=***") {
			t.Errorf("%s: the engine gets %q", name, text)
		}
		if string(s.Message.Body) != before {
			t.Errorf("%s: the source's own message was changed", name)
		}
	}
	if text, _ := passedOn(t, message("554=S3CRET"), fix.New()); strings.Contains(text, "S3CRET") {
		t.Errorf("with FIX as the only parser, the engine gets %q", text)
	}
}

func TestWhatIsNoSecretStaysAsItIs(t *testing.T) {
	for _, body := range []string{"order 554=shipped", `{"note": "554=shipped", `} {
		if text, _ := passedOn(t, message(body)); !strings.Contains(text, "body "+body+"\n") {
			t.Errorf("%q became %q", body, text)
		}
	}
	showing := fix.New()
	showing.ShowPasswords = true
	if text, _ := passedOn(t, message(logon), showing); !strings.Contains(text, "body "+logon) {
		t.Errorf("got %q", text)
	}
}

func TestAMessageWhoseParserLacksASettingIsOnlyAReject(t *testing.T) {
	const class = "\x22org.apache.hadoop.io.BytesWritable"
	sequenceFile := "SEQ\x06" + class + class + strings.Repeat("\x00", 22)
	if text, rejected := passedOn(t, message(sequenceFile)); !rejected || !strings.Contains(text, "--idl") {
		t.Errorf("got %q", text)
	}
}
