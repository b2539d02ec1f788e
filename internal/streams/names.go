package streams

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Wildcards are the characters that make a location a glob.
const Wildcards = "*?[{"

// Stem returns a file's name without its folder, its compression and its format.
func Stem(name string) string {
	name = path.Base(name)
	for {
		ext := path.Ext(name)
		if len(ext) == len(name) || !strings.ContainsFunc(ext, unicode.IsLetter) {
			return name
		}
		name = strings.TrimSuffix(name, ext)
		if !slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".zip"}, strings.ToLower(ext)) {
			return name
		}
	}
}

// GlobStem names the files that a glob matches, whichever they are today: after
// the fixed start of their names, or else after the nearest folder that has one.
func GlobStem(pattern string) string {
	for _, part := range slices.Backward(strings.Split(pattern, "/")) {
		if i := strings.IndexAny(part, Wildcards); i >= 0 {
			part = part[:i]
		} else {
			part = Stem(part)
		}
		if part = strings.TrimRight(part, "-_. \\"); part != "" {
			return part
		}
	}
	return "files"
}

// Hidden reports whether a path inside a folder or an archive leads through a
// name that starts with a dot, or to what a tool left beside the data.
func Hidden(relative string) bool {
	for part := range strings.SplitSeq(relative, "/") {
		switch part {
		case ".", "..":
		case "__MACOSX", "Thumbs.db", "desktop.ini", "lost+found", "_SUCCESS", "_temporary", "_spark_metadata", "_rowchute.json", "rowchute.db":
			return true
		default:
			isMarker := strings.HasPrefix(part, "_committed_") || strings.HasPrefix(part, "_started_")
			if isMarker || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".rejects.jsonl") {
				return true
			}
		}
	}
	return false
}
