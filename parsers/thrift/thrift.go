// Package thrift parses Apache Thrift records, as an IDL file describes them and
// with no generated code: the values of Hadoop SequenceFiles, or one record for
// each message of a queue.
package thrift

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rowchute/rowchute/internal/format/seqfile"
	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

// Parser makes a row of each Thrift record.
type Parser struct {
	// IDL is the path of a .thrift file. It may be empty for files that rowchute
	// wrote, which carry their own.
	IDL string
	// Struct names the records' struct. It may be empty if the IDL has only one.
	Struct string
	// Protocol is binary, compact, or auto for the one that goes with the framing.
	Protocol string
	// KeyColumn, if set, names a column for the SequenceFile's keys.
	KeyColumn string

	allowInclude func(path string) error
}

// New returns a parser with the default settings.
func New() *Parser { return &Parser{Protocol: "auto"} }

// Spec implements udx.Plugin.
func (p *Parser) Spec() udx.Spec {
	return udx.Spec{
		Name:    "thrift",
		Summary: "Thrift records in Hadoop SequenceFiles, or one to a message",
		Examples: []string{
			"rowchute load 'export/part-*' --idl shop.thrift --struct Order --table orders",
			"rowchute rows orders.seq --idl shop.thrift --struct Order --sequence-key offset",
		},
		Params: []udx.Param{
			{Name: "idl", Value: &p.IDL, Access: udx.ReadsFiles, Help: "The Thrift IDL `file` that describes the records"},
			{Name: "struct", Value: &p.Struct, Help: "The `name` of the records' struct in the IDL"},
			p.protocolParam(),
			{Name: "sequence_key", Value: &p.KeyColumn, Help: "The `name` of a column for the SequenceFile's keys, which are otherwise ignored"},
		},
		Extensions: []string{".seq"},
		Sniff:      sniff,
	}
}

func (p *Parser) protocolParam() udx.Param {
	return udx.Param{
		Name: "thrift_protocol", Value: &p.Protocol, Choices: []string{"auto", "binary", "compact"},
		Help: "The `protocol` of the Thrift records that are read; auto goes by their framing",
	}
}

// sniff takes older versions too, so that they are refused by name.
func sniff(head []byte) bool {
	rest, ok := bytes.CutPrefix(head, []byte(seqfile.Magic))
	return ok && len(rest) > 0 && rest[0] < '\t'
}

// Confine keeps the IDL's includes to the paths that the guard allows.
func (p *Parser) Confine(guard udx.Guard) { p.allowInclude = guard.Path }

// Open implements udx.Parser.
func (p *Parser) Open(out udx.Sink) (udx.Parsing, error) {
	j := &job{Parser: *p, out: out, types: map[string]string{}}
	if err := j.protocolParam().Set(p.Protocol); err != nil || p.IDL == "" {
		return j, err
	}
	var err error
	if j.record, err = idl.Load(p.IDL, p.Struct, p.allowInclude); err != nil {
		return nil, udx.Usagef("--idl: %w", err)
	}
	return j, nil
}

type job struct {
	Parser
	out    udx.Sink
	record *idl.Type
	root   *node
	// carried is the IDL and the struct's name that record came from, if a file gave them.
	carried [2]string
	// types are those of the fields declared so far, by path.
	types   map[string]string
	workers []*worker
}

var errNoIDL = errors.New("Thrift records do not describe themselves: give --idl FILE and --struct NAME") //nolint:staticcheck // Thrift is a name

func (j *job) Parse(ctx context.Context, in udx.Input) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var head bytes.Buffer
	if _, err := head.ReadFrom(io.LimitReader(in, int64(len(seqfile.Magic))+1)); err != nil {
		return err
	}
	whole := io.MultiReader(bytes.NewReader(head.Bytes()), in)
	if !sniff(head.Bytes()) {
		return j.parseBare(whole)
	}
	file, err := seqfile.NewReader(whole)
	if err == nil {
		err = j.prepare(file.Metadata)
	}
	if err != nil {
		return err
	}
	return j.parseFile(ctx, file)
}

// prepare declares the fields, unless an earlier stream has.
func (j *job) prepare(metadata map[string]string) error {
	if carried := [2]string{metadata[idl.MetadataIDL], metadata[idl.MetadataStruct]}; j.IDL == "" {
		if carried[0] == "" {
			return &udx.UsageError{Err: errNoIDL}
		}
		if carried != j.carried {
			record, err := idl.Parse(carried[0], carried[1])
			if err != nil {
				return &udx.DataError{Reason: "in the file's header: " + err.Error(), Fix: "give --idl"}
			}
			j.carried, j.record, j.root = carried, record, nil
		}
	}
	if j.root == nil {
		root, err := plant(j.declare, j.record)
		if err != nil {
			return err
		}
		j.root = root
	}
	return nil
}

// declare refuses a field whose type an earlier file's IDL promised otherwise.
func (j *job) declare(f udx.Field) (udx.FieldID, error) {
	t := f.Type.String()
	if f.Repeats {
		t = "a list of " + t
	}
	if earlier, ok := j.types[f.Path]; ok && earlier != t {
		return 0, &udx.DataError{Reason: fmt.Sprintf("%s is %s here, but %s in an earlier file", f.Path, t, earlier), Fix: "load the files apart"}
	}
	j.types[f.Path] = t
	return j.out.Declare(f)
}

// parseBare reads a stream that is one record, with no container and no framing.
func (j *job) parseBare(in io.Reader) error {
	record, err := io.ReadAll(io.LimitReader(in, udx.MaxRecordBytes+1))
	switch {
	case err != nil || len(record) == 0:
		return err
	case j.Protocol == "auto":
		return &udx.DataError{Reason: "the input is not a SequenceFile", Fix: "if it is one bare Thrift record, give --thrift-protocol"}
	case len(record) > udx.MaxRecordBytes:
		return &udx.DataError{Reason: errTooLarge.Error()}
	}
	if err := j.prepare(nil); err != nil {
		return err
	}
	d := decoder{batch: udx.NewBatch()}
	if err := d.decode(j.root, record, j.Protocol == "compact"); err != nil {
		d.batch.Release()
		return j.out.Reject(reject(err, record))
	}
	j.countUnknown(d.unknown)
	d.batch.EndRow(0)
	return j.out.Write(d.batch)
}

func (j *job) countUnknown(n int64) {
	if n > 0 {
		j.out.Count("fields not in the IDL", n)
	}
}

func reject(reason error, raw []byte) *udx.DataError {
	return &udx.DataError{Reason: reason.Error(), Fix: "check --idl, --struct and --thrift-protocol", Raw: bytes.Clone(raw)}
}
