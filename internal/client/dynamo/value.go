package dynamo

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rowchute/rowchute/internal/format/nested"
	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// DynamoDB's bounds on a number and on nesting.
const maxDigits, maxWholeDigits, maxLeadingZeros, maxDepth = 38, 126, 129, 32

func isNumber(kind udx.Kind) bool {
	return kind == udx.Integer || kind == udx.Decimal || kind == udx.Float
}

// keyKind is the kind that a key is stored as: N, B or S.
func keyKind(kind udx.Kind) udx.Kind {
	if isNumber(kind) || kind == udx.Binary {
		return kind
	}
	return udx.Text
}

func keyType(kind udx.Kind) types.ScalarAttributeType {
	switch {
	case isNumber(kind):
		return types.ScalarAttributeTypeN
	case kind == udx.Binary:
		return types.ScalarAttributeTypeB
	}
	return types.ScalarAttributeTypeS
}

// Scalar returns the attribute for a value in its kind's spelling.
func Scalar(v string, kind udx.Kind) (types.AttributeValue, error) {
	attribute, _, err := encode([]byte(v), &udx.Type{Kind: kind}, 0)
	return attribute, err
}

// encode also returns the bytes that count towards the item's size.
func encode(v []byte, t *udx.Type, depth int) (types.AttributeValue, int, error) {
	switch {
	case isNumber(t.Kind):
		return encodeNumber(v)
	case t.Kind == udx.Boolean:
		return &types.AttributeValueMemberBOOL{Value: string(v) == "true"}, 1, nil
	case t.Kind == udx.Binary:
		return &types.AttributeValueMemberB{Value: append([]byte{}, v...)}, len(v), nil
	case t.Kind.IsJSON() && len(t.Members) > 0:
		return encodeNested(v, t, depth+1)
	case t.Kind.IsJSON():
		return encodeJSON(v, depth)
	}
	return &types.AttributeValueMemberS{Value: string(v)}, len(v), nil
}

// encodeNumber gives equal numbers one spelling.
func encodeNumber(v []byte) (types.AttributeValue, int, error) {
	plain, _ := value.ReadNumber(nil, v)
	whole, scale, ok := value.Plain(plain)
	if !ok {
		return nil, 0, fmt.Errorf("%.60q is no number that DynamoDB holds", v)
	}
	plain, scale = value.TrimScale(plain, scale, 0)
	digits := value.Significant(plain)
	if digits > maxDigits || whole > maxWholeDigits || scale-digits > maxLeadingZeros {
		return nil, 0, fmt.Errorf("%.60s is past DynamoDB's numbers, which have %d digits and lie between 1e-130 and 1e126", v, maxDigits)
	}
	return &types.AttributeValueMemberN{Value: string(plain)}, digits/2 + 3, nil
}

func encodeJSON(v []byte, depth int) (types.AttributeValue, int, error) {
	anything := udx.Member{Type: udx.Type{Kind: udx.JSON}}
	v = bytes.TrimSpace(v)
	switch string(v[:min(len(v), 1)]) {
	case "[":
		return encodeNested(v, &udx.Type{Kind: udx.List, Members: []udx.Member{anything}}, depth+1)
	case "{":
		return encodeNested(v, &udx.Type{Kind: udx.Map, Members: []udx.Member{{Type: udx.Type{Kind: udx.Text}}, anything}}, depth+1)
	case `"`:
		text, err := jsontext.AppendUnquote(nil, v)
		return &types.AttributeValueMemberS{Value: string(text)}, len(text), err
	case "t", "f":
		return &types.AttributeValueMemberBOOL{Value: v[0] == 't'}, 1, nil
	case "n":
		return &types.AttributeValueMemberNULL{Value: true}, 1, nil
	}
	return encodeNumber(v)
}

func encodeNested(v []byte, t *udx.Type, depth int) (types.AttributeValue, int, error) {
	if depth >= maxDepth {
		return nil, 0, fmt.Errorf("it is nested deeper than the %d levels that DynamoDB allows", maxDepth)
	}
	list, members, name, bytes := []types.AttributeValue{}, Item{}, "", 3
	err := nested.Walk(v, t, func(member int, v []byte, null bool) (err error) {
		switch {
		case t.Kind == udx.Struct:
			name = t.Members[member].Name
		case t.Kind == udx.Map && member == 0:
			name = string(v)
			if name == "" || t.Members[0].Type.Kind == udx.Binary {
				return errors.New("DynamoDB needs a map's keys to be text, and not empty")
			}
			return nil
		}
		var attribute types.AttributeValue = &types.AttributeValueMemberNULL{Value: true}
		size := 1
		if !null {
			attribute, size, err = encode(v, &t.Members[member].Type, depth)
		}
		bytes += 1 + len(name) + size
		if t.Kind == udx.List {
			list = append(list, attribute)
		} else {
			members[name] = attribute
		}
		return err
	})
	if t.Kind == udx.List {
		return &types.AttributeValueMemberL{Value: list}, bytes, err
	}
	return &types.AttributeValueMemberM{Value: members}, bytes, err
}

// AppendScalar appends an S, N, BOOL or B in the spelling of the kind that it
// returns, which for any other attribute is Unknown.
func AppendScalar(dst []byte, attribute types.AttributeValue) ([]byte, udx.Kind) {
	switch a := attribute.(type) {
	case *types.AttributeValueMemberS:
		return append(dst, a.Value...), udx.Text
	case *types.AttributeValueMemberN:
		if strings.ContainsAny(a.Value, "eE") {
			if plain, ok := value.ReadNumber(dst, []byte(a.Value)); ok {
				return plain, udx.Decimal
			}
		}
		return append(dst, a.Value...), udx.Decimal
	case *types.AttributeValueMemberBOOL:
		return strconv.AppendBool(dst, a.Value), udx.Boolean
	case *types.AttributeValueMemberB:
		return append(dst, a.Value...), udx.Binary
	}
	return dst, udx.Unknown
}

// Elements returns those of a list, or of a set in a fixed order.
func Elements(attribute types.AttributeValue) (elements []types.AttributeValue, ok bool) {
	switch a := attribute.(type) {
	case *types.AttributeValueMemberL:
		return a.Value, true
	case *types.AttributeValueMemberSS:
		for _, v := range slices.Sorted(slices.Values(a.Value)) {
			elements = append(elements, &types.AttributeValueMemberS{Value: v})
		}
	case *types.AttributeValueMemberNS:
		for _, v := range slices.Sorted(slices.Values(a.Value)) {
			elements = append(elements, &types.AttributeValueMemberN{Value: v})
		}
	case *types.AttributeValueMemberBS:
		for _, v := range slices.SortedFunc(slices.Values(a.Value), bytes.Compare) {
			elements = append(elements, &types.AttributeValueMemberB{Value: v})
		}
	}
	return elements, elements != nil
}

// IsNull reports whether an attribute is absent or NULL.
func IsNull(attribute types.AttributeValue) bool {
	_, null := attribute.(*types.AttributeValueMemberNULL)
	return null || attribute == nil
}

// decode spells an attribute as a value of type t, or returns nil for NULL. An
// attribute of another type is an error, even if its text would pass.
func decode(attribute types.AttributeValue, t *udx.Type) ([]byte, error) {
	if IsNull(attribute) {
		return nil, nil
	}
	elements, isList := Elements(attribute)
	members, isMap := attribute.(*types.AttributeValueMemberM)
	switch {
	case isList && t.Kind == udx.List:
		out := []byte{'['}
		for _, element := range elements {
			var err error
			if out, err = appendMember(out, element, &t.Members[0].Type); err != nil {
				return nil, err
			}
		}
		return append(bytes.TrimSuffix(out, []byte{','}), ']'), nil
	case isMap && (t.Kind == udx.Map || t.Kind == udx.Struct):
		return decodeMap(members.Value, t)
	}
	want := keyKind(t.Kind)
	if isNumber(t.Kind) {
		want = udx.Decimal
	} else if t.Kind == udx.Boolean || t.Kind.IsJSON() {
		want = t.Kind
	}
	v, kind := AppendScalar([]byte{}, attribute)
	if kind != want {
		return nil, fmt.Errorf("expected %s, but found %s", t.Kind, strings.TrimPrefix(fmt.Sprintf("%T", attribute), "*types.AttributeValueMember"))
	}
	return v, nil
}

func decodeMap(members Item, t *udx.Type) (out []byte, err error) {
	out = []byte{'{'}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		i := 1
		if t.Kind == udx.Struct {
			i = slices.IndexFunc(t.Members, func(m udx.Member) bool { return m.Name == name })
			if i < 0 {
				continue
			}
		}
		out = append(rowtext.AppendJSONString(out, []byte(name)), ':')
		if out, err = appendMember(out, members[name], &t.Members[i].Type); err != nil {
			return nil, err
		}
	}
	return append(bytes.TrimSuffix(out, []byte{','}), '}'), nil
}

// appendMember appends a value as JSON, and a comma.
func appendMember(dst []byte, attribute types.AttributeValue, t *udx.Type) ([]byte, error) {
	v, err := decode(attribute, t)
	if v == nil {
		return append(dst, "null,"...), err
	}
	return append(rowtext.AppendJSON(dst, v, t.Kind), ','), nil
}
