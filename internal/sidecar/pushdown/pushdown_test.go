package pushdown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/sidecar/typed"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
)

const binary = "en_US@collation=binary"

func parse(t testing.TB, predicate, locale string) string {
	var columns []typed.Column
	for name, typ := range map[string]string{
		"id": "integer", "Name": "varchar", "code": "char", "price": "numeric", "day": "date",
		"at": "timestamptz", "ok": "boolean", `odd "one"`: "float",
	} {
		c, err := typed.Describe(0, wire.Column{Name: name, Type: typ, Size: 20, Scale: 2})
		if err != nil {
			t.Fatal(err)
		}
		columns = append(columns, c)
	}
	var found []string
	for _, p := range Parse(predicate, columns, locale) {
		found = append(found, fmt.Sprintf("%s %s %s %q", p.Column, p.Op, p.Kind, p.Values))
	}
	return strings.Join(found, "; ")
}

var understood = map[string]string{
	`(id > 100)`:                                   `id > integer ["100"]`,
	`(public.epeople.ID <= (-7))`:                  `id <= integer ["-7"]`,
	`(5 < id)`:                                     `id > integer ["5"]`,
	`id != '3'::int`:                               `id <> integer ["3"]`,
	`(id = ANY (ARRAY[1, 2, 3]))`:                  `id in integer ["1" "2" "3"]`,
	`name IN ('a', 'b,c')`:                         `Name in text ["a" "b,c"]`,
	`(name = 'it''s; --'::varchar(8))`:             `Name = text ["it's; --"]`,
	`(name ~~ 'A%'::varchar(2))`:                   `Name like text ["A%"]`,
	`(price >= 1.50::numeric(3,2))`:                `price >= decimal ["1.50"]`,
	`(price >= 2::int)`:                            `price >= decimal ["2"]`,
	`(day = '2024-01-31'::date)`:                   `day = date ["2024-01-31"]`,
	`(at < '2024-01-31 10:00:00+02'::timestamptz)`: `at < timestamptz ["2024-01-31 10:00:00+02"]`,
	`(ok = TRUE)`:                                  `ok = boolean ["true"]`,
	`"odd ""one""" > 1.5::float`:                   `odd "one" > float ["1.5"]`,
	`(code IS NOT NULL)`:                           `code is not null text []`,
	`((id > 1) AND (abs(id) < 5) AND day IS NULL)`: `id > integer ["1"]; day is null date []`,
	`(id = 1 OR id = 2) AND name = 'or'`:           `Name = text ["or"]`,
}

func TestUnderstood(t *testing.T) {
	for predicate, want := range understood {
		if got := parse(t, predicate, binary); got != want {
			t.Errorf("%s\n got %s\nwant %s", predicate, got, want)
		}
	}
}

func TestLeftToVertica(t *testing.T) {
	for _, predicate := range []string{
		``, `(`, `id`, `id >`, `(id > 1`, `id = 1 OR id = 2 AND ok = true`, `NOT id = 1`, `NOT (id = 1 AND ok = true)`,
		`id NOT IN (1)`, `id BETWEEN 1 AND id = 2`, `id <> ALL (ARRAY[1])`, `id = ANY (ARRAY[1, NULL])`, `id IN ()`,
		`id > 1.5`, `id > 1e3`, `id > 1::float`, `id > 1 + 1`, `id > 3 -1`, `id = price`, `id <=> 1`, `(id)::varchar = '1'`, `id ~~ 1`,
		`other = 1`, `name = 5`, `name = 'abc'::varchar(2)`, `name = 'a'::char(1)`, `name = E'a'`, `name ~~ 'a\%'`,
		`name ~~* 'a'`, `name !~~ 'a'`, `'a' ~~ name`, `name LIKE 'a' ESCAPE 'a'`, `name = 'cut short`, `code = 'a'`,
		`price = 1.55::numeric(3,1)`, `price = 1.5::numeric(3)`, `price = 1.5::int`, `price = 1.5::float`, `price = '1; drop'`,
		`day = '01/02/2024'`, `day < '2024-01-31 10:00:00'::timestamp`, `at < '2024-01-31 10:00:00'`,
		`at = '2024-01-31 10:00:00.123Z'`, `ok IS TRUE`, `id IS NULL IS NULL`,
	} {
		if got := parse(t, predicate, binary); got != "" {
			t.Errorf("%s gave %s", predicate, got)
		}
	}
	if got := parse(t, `name = 'a' AND id = 1`, "en_US@colstrength=primary"); got != `id = integer ["1"]` {
		t.Errorf("with a locale that ignores case: %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for predicate := range understood {
		f.Add(predicate)
	}
	f.Fuzz(func(t *testing.T, predicate string) {
		if got := parse(t, "("+predicate+") OR ok = true", binary); got != "" && !strings.ContainsAny(predicate, `()[]'"`) {
			t.Errorf("one side of an OR gave %s", got)
		}
		parse(t, predicate, binary)
	})
}
