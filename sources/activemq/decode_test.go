package activemq

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/udx"
)

// columns spells what a message gives where no parser knows its body.
func columns(s udx.Stream) (texts []string) {
	for _, c := range append(s.Constants, s.Message.Otherwise...) {
		texts = append(texts, fmt.Sprintf("%s %s=%s", c.Field.Type.Kind, c.Field.Name, c.Value))
	}
	return texts
}

func TestMessagesFromJMS(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		const awkward = "é\x01\r\n<&\"' \u0085 "
		entry := func(key, javaType, value string) amqtest.Entry {
			return amqtest.Entry{Key: key, Type: javaType, Value: value}
		}
		b, key := testBroker(t), "a😀"
		if b.Kind() == amqtest.Classic6 {
			key = "aé" // it garbles an emoji in a key, as both do in a value
		}
		must(t, b.Produce(
			amqtest.Message{Queue: "jms", Text: "😀 \x00 ü", Properties: map[string]string{"region": "a:b\\c\r\n"}},
			amqtest.Message{Queue: "jms", Kind: "bytes", Bytes: []byte{0, 0xFF, 0xC0, 0x80, '\n'}},
			amqtest.Message{Queue: "jms", Kind: "bytes", Bytes: []byte{}},
			amqtest.Message{Queue: "jms", Kind: "map", Entries: []amqtest.Entry{
				entry(key, "string", awkward), entry("b", "boolean", "true"), entry("c", "char", "\x00"), entry("d", "double", "1e-10"),
				entry("e", "string", ""), entry("f", "bytes", "\x00é"), entry("g", "null", ""), entry("h", "long", "-9007199254740993"),
			}},
			amqtest.Message{Queue: "jms", Text: "<map/>"},
			amqtest.Message{Queue: "jms", Kind: "object", Text: "inside"},
			amqtest.Message{Queue: "jms", Text: `<?xml version='1.0' encoding='ISO-8859-1'?><a>é</a>`},

			amqtest.Message{Queue: "untrusted", Kind: "untrusted", Text: "1.5"},

			amqtest.Message{Queue: "incomplete", Text: "before"},
			amqtest.Message{Queue: "incomplete", Kind: "stream", Text: "unseen"},
			amqtest.Message{Queue: "incomplete", Kind: "map", Entries: []amqtest.Entry{entry("k", "string", "😀")}},
			amqtest.Message{Queue: "incomplete", Text: "after"},
		))

		t.Run("whole", func(t *testing.T) {
			s := source(b.URL("/queue/jms"))
			s.Body, s.Headers = bodyAuto, []string{"region"}
			var db store
			must(t, db.drain(t.Context(), s))
			var got [][]string
			for _, m := range db.messages {
				must(t, m.Message.Err)
				got = append(got, columns(m))
			}
			want := [][]string{
				{"unknown region=a:b\\c\r\n", "text body=😀 \x00 ü"},
				{"binary body_bytes=\x00\xFF\xC0\x80\n"},
				{"binary body_bytes="},
				{"text " + key + "=" + awkward, "boolean b=true", "text c=\x00", "float d=1.0E-10", "text e=", "binary f=\x00é", "integer h=-9007199254740993"},
				{"text body=<map/>"},
				{"text body=<string>inside</string>"},
				{`text body=<?xml version='1.0' encoding='ISO-8859-1'?><a>é</a>`},
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("got  %q\nwant %q", got, want)
			}
			if !strings.HasPrefix(db.bodies()[6], "\uFEFF<?xml") {
				t.Error("a parser would believe the XML declaration")
			}
			wantDepth(t, b, "jms", 0)
		})

		t.Run("untrusted object", func(t *testing.T) {
			if err := new(store).drain(t.Context(), source(b.URL("/queue/untrusted"))); err == nil || !strings.Contains(err.Error(), "SERIALIZABLE_PACKAGES") {
				t.Errorf("got %v", err)
			}
			wantDepth(t, b, "untrusted", 1)
		})

		t.Run("incomplete ones stay and block nothing", func(t *testing.T) {
			s := source(b.URL("/queue/incomplete"))
			var db store
			if err := db.drain(t.Context(), s); err == nil || !strings.Contains(err.Error(), "stream message") || !strings.Contains(err.Error(), "1 more") {
				t.Errorf("got %v", err)
			}
			db.want(t, []string{"before", "after"})
			wantDepth(t, b, "incomplete", 2)
			s.LoadIncomplete = true
			must(t, db.drain(t.Context(), s))
			wantDepth(t, b, "incomplete", 0)
		})
	})
}

func TestBrokerThatCannotTransform(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b := amqtest.New(t, amqtest.Options{Kind: kindOf(t)})
		must(t, b.Produce(amqtest.Message{Queue: "q", Text: "text"}, amqtest.Message{Queue: "q", Kind: "map"},
			amqtest.Message{Queue: "q", Text: "after"}))
		s := source(b.URL("/queue/q"))
		s.LoadIncomplete = true
		var db store
		if err := db.drain(t.Context(), s); err == nil || !strings.Contains(err.Error(), "xstream.jar") {
			t.Errorf("got %v", err)
		}
		db.want(t, []string{"text", "after"})
		wantDepth(t, b, "q", 1)
	})
}

func TestIdAndTimestampColumns(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		s := source(testBroker(t).URL("/queue/stamped"))
		must(t, testBroker(t).Send("/queue/stamped", []string{"x"}, "timestamp", fmt.Sprint(time.Date(2024, 2, 29, 1, 2, 3, 4e6, time.UTC).UnixMilli())))
		s.Headers = []string{"message-id", "timestamp", "absent"}
		var db store
		must(t, db.drain(t.Context(), s))
		m := db.messages[0]
		want := []string{"text message-id=" + m.Name, "timestamptz message_timestamp=2024-02-29 01:02:03.004Z", "text body=x"}
		if got := columns(m); !reflect.DeepEqual(got, want) || !strings.HasPrefix(m.Name, "ID:") {
			t.Errorf("got %q", got)
		}
	})
}

func FuzzFromJava(f *testing.F) {
	f.Add("a\x00é😀\U0010FFFF\uFFFD")
	f.Add("\xED\xA0\xBD\xC0")
	f.Fuzz(func(t *testing.T, text string) {
		fromJava([]byte(text))
		if !utf8.ValidString(text) {
			return
		}
		var java []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			switch {
			case unit == 0:
				java = append(java, 0xC0, 0x80)
			case utf16.IsSurrogate(rune(unit)):
				java = append(java, 0xED, 0x80|byte(unit>>6&0x3F), 0x80|byte(unit&0x3F))
			default:
				java = utf8.AppendRune(java, rune(unit))
			}
		}
		if got := string(fromJava(java)); got != text {
			t.Errorf("got %q, want %q", got, text)
		}
	})
}

func FuzzDecodeMap(f *testing.F) {
	f.Add("<map><entry><string>k</string><string>&#xd83e;&#xdeff;&lt;</string></entry></map>")
	f.Add("<map><entry><string>k</string><list><int>1</int></list></entry></map>")
	f.Add("<map><entry><string>k</string><int>1</int>")
	f.Fuzz(func(t *testing.T, xml string) {
		entries, err := decodeMap([]byte(xml))
		if err == nil && !strings.HasSuffix(strings.TrimSpace(xml), "</map>") && xml != "<map/>" {
			t.Error("a map that is cut short was read")
		}
		for _, e := range entries {
			if e.Field.Type.Kind == udx.Unknown || e.Field.Type.Kind != udx.Binary && !utf8.Valid(e.Value) {
				t.Errorf("got %+v", e)
			}
		}
	})
}

func TestTextFromAStompProducerThatGivesItsLength(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		must(t, testBroker(t).Send("/queue/"+t.Name(), []string{"😀"}, "amq-msg-type", "text", "content-length", "4"))
		s := source(testBroker(t).URL("/queue/" + t.Name()))
		s.Body = bodyAuto
		var db store
		must(t, db.drain(t.Context(), s))
		if got := columns(db.messages[0]); !reflect.DeepEqual(got, []string{"text body=😀"}) {
			t.Errorf("got %q", got)
		}
	})
}
