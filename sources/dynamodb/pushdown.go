package dynamodb

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/client/dynamo"
	"github.com/rowchute/rowchute/udx"
)

// These keep a filter within DynamoDB's bounds on an IN list and an expression.
const maxListItems, maxFilterBytes = 100, 3000

// comparison is a test of one attribute. Op is as in udx.Predicate, "between" or "prefix".
type comparison struct {
	name, op string
	values   []types.AttributeValue
	// of is the attribute type that the values have.
	of string
}

// plan returns a query if the hash key is known, and else a scan.
func (s *Source) plan(key []udx.Column, predicates []udx.Predicate) (dynamo.Read, error) {
	conditions, err := s.keyConditions(key)
	if err != nil {
		return dynamo.Read{}, err
	}
	var filters []comparison
	for _, p := range predicates {
		if c, ok := translate(p, key); ok {
			filters = append(filters, c)
		}
	}
	for i := len(conditions); i < len(key) && i == len(conditions); i++ {
		if at := slices.IndexFunc(filters, func(c comparison) bool { return c.name == key[i].Name && c.seeks(i == 0) }); at >= 0 {
			conditions = append(conditions, filters[at])
		}
	}
	var e expression
	var seek, keep []string
	for _, c := range conditions {
		_, test := e.spell(c)
		seek = append(seek, test)
	}
	for _, c := range filters {
		isKey := slices.ContainsFunc(key, func(k udx.Column) bool { return k.Name == c.name })
		// A query's filter may not name the key.
		if isKey && len(seek) > 0 || len(strings.Join(keep, " AND ")) > maxFilterBytes {
			continue
		}
		// An item is dropped only if it has an attribute of this very name and type:
		// others may be spelled in another case, or hold the number as a string.
		name, test := e.spell(c)
		keep = append(keep, fmt.Sprintf("(NOT attribute_type(%s, %s) OR %s)", name, e.value(&types.AttributeValueMemberS{Value: c.of}), test))
	}
	e.KeyCondition, e.Filter = all(seek), all(keep)
	return e.Read, nil
}

func all(tests []string) *string {
	if len(tests) == 0 {
		return nil
	}
	return new(strings.Join(tests, " AND "))
}

func (c comparison) seeks(hash bool) bool {
	if text, _ := dynamo.AppendScalar(nil, c.values[0]); len(text) == 0 || len(text) > dynamo.MaxKeyBytes(1) {
		return false // DynamoDB refuses what cannot be a key
	}
	return c.op == "=" || !hash && c.op != "<>" && c.op != "in"
}

func (s *Source) keyConditions(key []udx.Column) ([]comparison, error) {
	op, bounds := "between", []string{s.RangeFrom, s.RangeTo}
	switch ranged := s.RangeFrom+s.RangeTo+s.RangePrefix != ""; {
	case ranged && (s.HashKey == "" || len(key) < 2):
		return nil, udx.Usagef("--range-from, --range-to and --range-prefix need --hash-key, and a table with a range key")
	case s.HashKey == "":
		return nil, nil
	case !ranged:
		bounds = nil
	case s.RangePrefix != "" && (s.RangeFrom+s.RangeTo != "" || key[1].Type.Kind == udx.Decimal):
		return nil, udx.Usagef("--range-prefix goes with neither --range-from, --range-to nor a range key that is a number")
	case s.RangePrefix != "":
		op, bounds = "prefix", []string{s.RangePrefix}
	case s.RangeTo == "":
		op, bounds = ">=", bounds[:1]
	case s.RangeFrom == "":
		op, bounds = "<=", bounds[1:]
	}
	hash, err := onKey(key[0], "=", s.HashKey)
	if err != nil || bounds == nil {
		return []comparison{hash}, err
	}
	within, err := onKey(key[1], op, bounds...)
	return []comparison{hash, within}, err
}

func onKey(key udx.Column, op string, texts ...string) (comparison, error) {
	c := comparison{name: key.Name, op: op}
	for _, text := range texts {
		v, err := dynamo.Scalar(text, key.Type.Kind)
		if b, ok := v.(*types.AttributeValueMemberB); ok {
			b.Value, err = base64.StdEncoding.DecodeString(text)
		}
		if err != nil {
			return c, udx.Usagef("the key %s is %s: %w", key.Name, key.Type.Kind, err)
		}
		c.values = append(c.values, v)
	}
	return c, nil
}

// translate keeps the predicates on text and exact numbers, which DynamoDB
// compares as SQL does.
func translate(p udx.Predicate, key []udx.Column) (comparison, bool) {
	c, kind := comparison{name: p.Column, op: strings.ToLower(p.Op), of: "S"}, p.Kind
	if kind == udx.Integer || kind == udx.Decimal {
		c.of, kind = "N", udx.Decimal
	} else if kind != udx.Text {
		return c, false
	}
	if i := slices.IndexFunc(key, func(k udx.Column) bool { return udx.SameName(k.Name, p.Column) }); i >= 0 {
		c.name = key[i].Name
		if key[i].Type.Kind != kind {
			return c, false
		}
	}
	texts := p.Values
	switch {
	case c.op == "in" && len(texts) > 0 && len(texts) <= maxListItems:
	case len(texts) != 1:
		return c, false
	case c.op == "like":
		prefix, ok := strings.CutSuffix(texts[0], "%")
		if !ok || kind != udx.Text || prefix == "" || strings.ContainsAny(prefix, `%_\`) {
			return c, false
		}
		c.op, texts = "prefix", []string{prefix}
	case !slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, c.op):
		return c, false
	}
	for _, text := range texts {
		v, err := dynamo.Scalar(text, kind)
		if err != nil || !utf8.ValidString(text) {
			return c, false
		}
		c.values = append(c.values, v)
	}
	return c, true
}

// expression keeps every name and value out of the text, behind a placeholder.
type expression struct{ dynamo.Read }

func (e *expression) value(v types.AttributeValue) string {
	placeholder := fmt.Sprint(":v", len(e.Values))
	e.Values[placeholder] = v
	return placeholder
}

func (e *expression) spell(c comparison) (name, test string) {
	if e.Names == nil {
		e.Names, e.Values = map[string]string{}, dynamo.Item{}
	}
	name = fmt.Sprint("#n", len(e.Names))
	e.Names[name] = c.name
	values := make([]string, len(c.values))
	for i, v := range c.values {
		values[i] = e.value(v)
	}
	switch c.op {
	case "in":
		return name, name + " IN (" + strings.Join(values, ",") + ")"
	case "between":
		return name, name + " BETWEEN " + strings.Join(values, " AND ")
	case "prefix":
		return name, "begins_with(" + name + ", " + values[0] + ")"
	}
	return name, name + " " + c.op + " " + values[0]
}
