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
		if !isCompression(ext) {
			return name
		}
	}
}

func isCompression(extension string) bool {
	known := []string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".lz4", ".zip"}
	return slices.Contains(known, strings.ToLower(extension))
}

// Uncompressed returns a name without the extension that compression gave it, if any.
func Uncompressed(name string) string {
	if extension := path.Ext(name); isCompression(extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

const rotationSuffix = `([-._]\d[-\d_.:T]*|\.old)$`

var (
	endsInRotation = LazyRegexp(rotationSuffix)
	isRotation     = LazyRegexp(`^` + rotationSuffix)
)

// LogOf returns the name that a log had before rotation and compression added to
// it: app.log for app.log.1 or app.log-20240131.gz.
func LogOf(name string) string { return endsInRotation().ReplaceAllString(Uncompressed(name), "") }

// RotatedFrom reports whether name is that of log with a number or a date added.
func RotatedFrom(name, log string) bool {
	suffix, found := strings.CutPrefix(Uncompressed(name), log)
	return found && isRotation().MatchString(suffix)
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
		part = strings.TrimRight(part, "-_. \\")
		if part != "" {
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
