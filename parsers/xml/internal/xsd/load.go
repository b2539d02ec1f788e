package xsd

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileBytes is many times the size of the largest public schemas.
const maxFileBytes = 32 << 20

// Load reads schemas. Each path is a schema file, or a folder of them. Allow, if set, is
// asked about every file and folder before it is opened.
//
// A schema may import and include the files in its own folder and in that folder's
// neighbours. Nothing is fetched: a URL stands for the file of that name beside the schema.
func Load(paths []string, allow func(path string) error) (*Set, error) {
	if allow == nil {
		allow = func(string) error { return nil }
	}
	l := &loader{allow: allow, parsed: map[source]*document{}}
	for _, path := range paths {
		if err := l.give(path); err != nil {
			return nil, err
		}
	}
	set := new(Set)
	for _, main := range l.given {
		s := newSchema(main.namespace)
		if err := l.gather(s, main, neighbourhood(main)); err != nil {
			return nil, err
		}
		if err := s.link(); err != nil {
			return nil, err
		}
		set.schemas = append(set.schemas, s)
	}
	slices.Sort(l.unread)
	set.Unread = slices.Compact(l.unread)
	return set, nil
}

type loader struct {
	allow  func(path string) error
	parsed map[source]*document
	given  []*document
	unread []string
}

// source is a file, and the namespace that it takes if it has none.
type source struct{ path, namespace string }

// give reads a file or a folder that the user has named.
func (l *loader) give(path string) error {
	if err := l.allow(path); err != nil {
		return err
	}
	files := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		names, err := fs.Glob(os.DirFS(path), "*.xsd")
		if err != nil || len(names) == 0 {
			return fmt.Errorf("the folder %s has no .xsd file", path)
		}
		files = nil
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	for _, file := range files {
		absolute, err := filepath.Abs(file)
		if err != nil {
			return err
		}
		d, err := l.read(source{path: absolute})
		if err != nil {
			return err
		}
		l.given = append(l.given, d)
	}
	return nil
}

func (l *loader) read(from source) (*document, error) {
	if d := l.parsed[from]; d != nil {
		return d, nil
	}
	if err := l.allow(from.path); err != nil {
		return nil, err
	}
	info, err := os.Stat(from.path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is not an ordinary file of at most %d MB", from.path, maxFileBytes>>20)
	}
	file, err := os.Open(from.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	d, err := parse(from.path, file, from.namespace)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from.path, err)
	}
	if same := (source{path: from.path}); !d.adopted { // then it is the same, whoever includes it
		if l.parsed[same] == nil {
			l.parsed[same] = d
		}
		d = l.parsed[same]
	}
	l.parsed[from] = d
	return d, nil
}

// neighbourhood is the folder that holds a given schema's folder and its neighbours.
func neighbourhood(given *document) string { return filepath.Dir(filepath.Dir(given.path)) }

// gather adds a file to a schema, and all that it imports and includes.
func (l *loader) gather(s *schema, d *document, within string) error {
	if !s.add(d) {
		return nil
	}
	for _, n := range d.root.children {
		switch n.tag {
		case "redefine", "override":
			return n.errorf("xs:%s is not supported; copy the changed definitions "+
				"into the file that it names, and include that", n.tag)
		case "import", "include":
			if err := l.follow(s, n, within); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) follow(s *schema, reference *node, within string) error {
	location := reference.attributes["schemaLocation"]
	file, isURL := locate(reference.in, location)
	if location != "" {
		d, err := l.readReferenced(reference, file, within)
		if err == nil {
			return l.gather(s, d, within)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return reference.errorf("cannot %s %s: %w", reference.tag, location, err)
		}
	}
	// The user may have given the file for this namespace too.
	for _, d := range l.given {
		if reference.tag == "import" && d.namespace == reference.attributes["namespace"] {
			return l.gather(s, d, neighbourhood(d))
		}
	}
	if isURL {
		l.unread = append(l.unread, location)
	} else if location != "" {
		return reference.errorf("cannot %s %s: there is no such file; save it as %s", reference.tag, location, file)
	}
	if reference.tag == "include" {
		s.partial[reference.in.namespace] = true
	}
	return nil
}

// locate returns the file for a schemaLocation.
func locate(from *document, location string) (file string, isURL bool) {
	location = strings.ReplaceAll(location, `\`, "/")
	if u, err := url.Parse(location); err == nil {
		location = u.Path
		if u.Scheme != "" && u.Scheme != "file" || u.Host != "" {
			return filepath.Join(filepath.Dir(from.path), strings.TrimSuffix(path.Base(u.Path), ".xsd")+".xsd"), true
		}
	}
	if filepath.IsAbs(location) {
		return filepath.Clean(location), false
	}
	return filepath.Join(filepath.Dir(from.path), location), false
}

func (l *loader) readReferenced(reference *node, file, within string) (*document, error) {
	if relative, err := filepath.Rel(within, file); err != nil || !filepath.IsLocal(relative) {
		return nil, fmt.Errorf("it lies outside %s; a schema may use the files "+
			"in its own folder and in that folder's neighbours", within)
	}
	from := source{path: file}
	if reference.tag == "include" {
		from.namespace = reference.in.namespace
	}
	return l.read(from)
}
