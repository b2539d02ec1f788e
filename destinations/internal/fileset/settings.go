// Package fileset is what the destinations that write files share: one file or
// a folder of them, on disk or in S3, rolled by size and partitioned into
// key=value folders.
//
// A load writes its files one at a time into nameless files. Only Commit touches
// the destination: it stages every file out of sight, and then reveals them
// under a journal, from which the next load undoes a commit that was cut short.
package fileset

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rowchute/rowchute/internal/client/awsconfig"
	"github.com/rowchute/rowchute/udx"
)

// Signature must stand, uncompressed, near the start or the end of every file.
// A file that lacks it is never replaced.
const Signature = "rowchute file destination"

// Settings say where files go.
type Settings struct {
	// Path is a local path or s3://BUCKET/KEY. It names one file, or a folder if
	// it ends in a slash or FileSize or PartitionBy is set.
	Path string
	// FileSize, such as "256MB", is the size past which a new file is started.
	FileSize string
	// PartitionBy names the columns whose values become folders.
	PartitionBy []string
	AWS         awsconfig.Settings
}

// Params binds the settings, but for Path.
func (s *Settings) Params() []udx.Param {
	return append([]udx.Param{
		{Name: "file_size", Value: &s.FileSize, Help: "Write a folder of files, starting a new one past this `size`, such as 256MB"},
		{Name: "partition_by", Value: &s.PartitionBy, Help: "Write a key=value folder for each value of these `columns`"},
	}, s.AWS.Params()...)
}

// Format is a kind of file.
type Format struct {
	// Extension starts with its dot.
	Extension string
	// NewFile starts a file. So that files can be rolled, it holds back no more
	// than about maxBuffer bytes. It may write to out from any one goroutine.
	NewFile func(out io.Writer, columns []udx.Column, maxBuffer int) File
}

// File is a file being written.
type File interface {
	// Write adds flat rows, and keeps nothing of the batch. A row that the format
	// cannot hold is left out, and reject says whether to go on.
	Write(b *udx.Batch, reject func(row int, reason error) error) error
	// Close ends the file. It is called after a failure too.
	Close() error
}

// IsFolder reports whether each table is a folder of files.
func (s *Settings) IsFolder() bool {
	return strings.HasSuffix(s.Path, "/") || s.FileSize != "" || len(s.PartitionBy) > 0
}

func (s *Settings) inS3() bool { return strings.HasPrefix(strings.ToLower(s.Path), "s3:") }

// split returns the folder that holds the destination, with its final slash,
// and the name in it of the table that has the given suffix.
func (s *Settings) split(suffix string) (parent, name string) {
	parent, name = filepath.Split(strings.TrimRight(s.Path, "/"))
	extension := filepath.Ext(name)
	return parent, strings.TrimSuffix(name, extension) + udx.CleanName(suffix) + extension
}

// Location returns the URL or the absolute path of a table's file or folder.
func (s *Settings) Location(t udx.Table) string {
	parent, name := s.split(t.Suffix)
	if absolute, err := filepath.Abs(parent + name); err == nil && !s.inS3() {
		return absolute
	}
	return parent + name
}

// Begin starts a load.
func (s *Settings) Begin(ctx context.Context, format Format, opts udx.LoadOptions) (udx.Load, error) {
	if opts.Mode == udx.Merge {
		return nil, udx.Usagef("rows in %s files cannot be merged: use --mode append or --mode replace", format.Extension)
	}
	l := &load{Settings: *s, format: format, options: opts, id: newLoadID(), tables: map[string]*table{}}
	var err error
	if s.FileSize != "" {
		if l.fileBytes, err = parseSize("--file-size", s.FileSize, 1<<40); err != nil {
			return nil, err
		}
	}
	parent, name := s.split("")
	switch {
	case !strings.EqualFold(filepath.Ext(name), format.Extension):
		err = udx.Usagef("the destination's path must end in %[1]s, or in %[1]s/ for a folder", format.Extension)
	case s.inS3():
		l.store, err = openBucket(ctx, s.AWS, parent)
	case strings.Contains(s.Path, "://"):
		err = udx.Usagef("%s files can be written to a local path or to s3://BUCKET/KEY", format.Extension)
	default:
		l.store, err = openDisk(parent, name)
	}
	if err != nil {
		return nil, err
	}
	l.journal = journal{store: l.store, name: "." + name + ".journal", owner: l.id, log: opts.Log}
	if err := l.start(ctx); err != nil {
		l.store.close()
		return nil, err
	}
	return l, nil
}

func parseSize(flag, text string, most uint64) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1000 || n > most {
		return 0, udx.Usagef("%s cannot be %q: expected a size from 1kB to %s, such as 64MB", flag, text, humanize.IBytes(most))
	}
	return int(n), nil
}
