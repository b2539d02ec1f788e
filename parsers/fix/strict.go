package fix

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowchute/rowchute/parsers/fix/internal/dictionary"
)

// validator checks messages against their dictionaries, for --strict.
type validator struct {
	*planner
	*lexer
	plan *plan
	// seen holds the tags of the open entries, and of the message around them.
	seen    []int
	scratch []byte
}

// validate returns the first thing that is wrong with l's message, or "".
func (v *validator) validate(l *lexer, pl *plan) string {
	v.lexer, v.plan, v.seen = l, pl, v.seen[:0]
	switch {
	case l.begin != 0 || l.msgType != 2 || v.info(1).number != tagBodyLength:
		return "the message does not start with tags 8, 9 and 35"
	case l.checkSum < 0:
		return "the message has no CheckSum (tag 10)"
	case l.wrongLength():
		return fmt.Sprintf("BodyLength (tag 9) is %s, but the body has %d bytes", quote(l.value(1)), l.bodyLength())
	case l.wrongSum() || len(l.value(l.checkSum)) != 3:
		return fmt.Sprintf("CheckSum (tag 10) is %s, which does not match the message", quote(l.value(l.checkSum)))
	case !pl.defined:
		return fmt.Sprintf("%s has no message of type %s", pl.version.Application, pl.label)
	}
	_, fault := v.members(pl.root.layout, 0, true)
	return fault
}

func (v *validator) info(token int) *tagInfo { return &v.lexer.tags.list[v.tokens[token].tag] }

func (v *validator) describe(number int) string {
	if name := v.job.dictionary.Field(number).Name; name != "" {
		return fmt.Sprintf("%s (tag %d)", name, number)
	}
	return fmt.Sprintf("tag %d", number)
}

// members checks the whole message, or one entry, from token i. It returns the
// token after it.
func (v *validator) members(layout *dictionary.Layout, i int, top bool) (int, string) {
	outer := len(v.seen)
	for i < len(v.tokens) {
		number := v.info(i).number
		member, ok := layout.Member(number)
		again := slices.Contains(v.seen[outer:], number)
		if !top && (!ok || again) {
			break
		} else if !ok {
			return i, fmt.Sprintf("%s has no place here in a %s message of type %s", v.describe(number), v.plan.version.Application, v.plan.label)
		} else if again {
			return i, v.describe(number) + " comes twice"
		}
		v.seen = append(v.seen, number)
		fault := v.checkValue(i)
		i++
		if fault == "" && member.Group() != nil {
			i, fault = v.entries(member, i)
		}
		if fault != "" {
			return i, fault
		}
	}
	for _, number := range layout.Required {
		if !slices.Contains(v.seen[outer:], number) {
			return i, v.describe(number) + " is required, and is missing or out of place"
		}
	}
	v.seen = v.seen[:outer]
	return i, ""
}

// entries checks the group whose count is the token before i.
func (v *validator) entries(group *dictionary.Member, i int) (int, string) {
	layout, want, got := group.Group(), count(v.value(i-1)), 0
	for ; i < len(v.tokens) && v.info(i).number == layout.Leader; got++ {
		var fault string
		i, fault = v.members(layout, i, false)
		if fault != "" {
			return i, fault
		}
	}
	if got != want {
		return i, fmt.Sprintf("%s counts %d entries, but %d in a row start with %s and hold only the group's tags", v.describe(group.Tag), want, got, v.describe(layout.Leader))
	}
	return i, ""
}

func (v *validator) checkValue(i int) string {
	info, value := v.info(i), v.value(i)
	if len(value) == 0 {
		return v.describe(info.number) + " is empty"
	}
	if info.secret || i == v.msgType {
		return ""
	}
	ok := info.Type != "CHAR" || len(value) == 1
	if info.read != nil {
		v.scratch, ok = info.read(v.scratch[:0], value)
	}
	if !ok {
		return fmt.Sprintf("%s is %s, which is no %s", v.describe(info.number), quote(value), info.Type)
	}
	if !info.Coded {
		return ""
	}
	allowed := v.codesOf(v.plan, v.tokens[i].tag).allowed
	if info.Type == "INT" {
		value = v.scratch // without leading zeros
	}
	for rest, more := value, allowed != nil; more; {
		code := rest
		more = info.Type.IsList()
		if more {
			code, rest, more = bytes.Cut(rest, space)
		}
		if _, ok := allowed[string(code)]; !ok {
			return fmt.Sprintf("%s is %s, which %s does not allow", v.describe(info.number), quote(code), v.plan.version.Application)
		}
	}
	return ""
}
