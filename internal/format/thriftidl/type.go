// Package thriftidl gives the types that a Thrift IDL file declares, with its
// includes, typedefs and constants resolved.
package thriftidl

import "fmt"

// The names under which a SequenceFile's metadata may hold the IDL of its values,
// and the name of their struct.
const (
	MetadataIDL    = "thrift.idl"
	MetadataStruct = "thrift.struct"
)

// NameAnnotation gives a field a name that an IDL does not allow, escaped as in a URL.
const NameAnnotation = "rowchute.name"

// Wire is a type's code in the binary protocol.
type Wire uint8

// The codes. Stop ends a struct's fields.
const (
	Stop   Wire = 0
	Bool   Wire = 2
	Byte   Wire = 3
	Double Wire = 4
	I16    Wire = 6
	I32    Wire = 8
	I64    Wire = 10
	String Wire = 11
	Struct Wire = 12
	Map    Wire = 13
	Set    Wire = 14
	List   Wire = 15
	UUID   Wire = 16
	// Invalid stands for a code that Thrift does not have.
	Invalid Wire = 255
)

// The compact protocol's codes for a boolean field, which hold its value.
const (
	CompactTrue  = 1
	CompactFalse = 2
)

// FromCompact gives the type of each of the compact protocol's codes.
var FromCompact = [16]Wire{Stop, Bool, Bool, Byte, I16, I32, I64, Double, String, List, Set, Map, Struct, UUID, Invalid, Invalid}

var wireNames = [...]string{
	Bool: "bool", Byte: "i8", Double: "double", I16: "i16", I32: "i32", I64: "i64",
	String: "string", Struct: "struct", Map: "map", Set: "set", List: "list", UUID: "uuid",
}

func (w Wire) String() string {
	if int(w) < len(wireNames) && wireNames[w] != "" {
		return wireNames[w]
	}
	return fmt.Sprintf("type %d", uint8(w))
}

// Type is a resolved type. A struct may lead back to itself.
type Type struct {
	Wire Wire
	// Binary marks a String that holds bytes.
	Binary bool
	// Enum names the values of an I32 that is an enum.
	Enum map[int64]string
	// Key is a map's key, and Item its value or the element of a list or a set.
	Key, Item *Type
	// Fields are those of a struct, a union or an exception.
	Fields []Field
}

// Field is a member of a struct.
type Field struct {
	ID       int
	Name     string
	Type     *Type
	Required bool
	// Default, if not nil, is a scalar's value where a record lacks the field,
	// spelled as in a batch.
	Default []byte
}
