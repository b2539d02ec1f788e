package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// find returns the default table's name and the objects. A key that exists wins
// over a folder, and a folder over a glob.
func (b *bucket) find(ctx context.Context, key string) (table string, files []streams.File, err error) {
	if key != "" && !strings.HasSuffix(key, "/") {
		// This needs no right to list. Without that right, a missing key is forbidden.
		head, err := timed(ctx, b, func(ctx context.Context) (*s3.HeadObjectOutput, error) {
			return b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &key})
		})
		if err == nil {
			return streams.Stem(key), []streams.File{b.object(key, path.Base(key), head.ETag, aws.ToInt64(head.ContentLength))}, nil
		}
		if code := status(err); code != http.StatusNotFound && code != http.StatusForbidden && code != http.StatusBadRequest {
			return "", nil, fmt.Errorf("cannot read %s: %w", b.url(key), brief(err))
		}
	}
	trimmed := strings.TrimSuffix(key, "/")
	table, folder := b.name, ""
	if trimmed != "" {
		table, folder = path.Base(trimmed), trimmed+"/"
	}
	files, err = b.list(ctx, folder, func(relative string) bool { return !streams.Hidden(relative) })
	if err == nil && len(files) == 0 && strings.ContainsAny(key, streams.Wildcards) {
		table = streams.GlobStem(b.name + "/" + key)
		files, err = b.glob(ctx, trimmed)
	}
	if err == nil && len(files) == 0 {
		err = errors.New("no object matches " + b.url(key))
	}
	return table, files, err
}

// glob lists the objects that match, and those in the folders that do.
func (b *bucket) glob(ctx context.Context, pattern string) ([]streams.File, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, udx.Usagef("%s is neither an object nor a valid glob", b.url(pattern))
	}
	prefix := pattern[:strings.IndexAny(pattern, streams.Wildcards+`\`)]
	pattern = pattern[strings.LastIndexByte(prefix, '/')+1:]
	return b.list(ctx, prefix, func(relative string) bool {
		return (!streams.Hidden(relative) || streams.Hidden(pattern)) &&
			(doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative))
	})
}

// list returns the wanted objects under a prefix. wanted is given what follows
// the prefix's last slash.
func (b *bucket) list(ctx context.Context, prefix string, wanted func(relative string) bool) ([]streams.File, error) {
	var files []streams.File
	root := prefix[:strings.LastIndexByte(prefix, '/')+1]
	if isDirectoryBucket(b.name) {
		prefix = root
	}
	for pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix}); pages.HasMorePages(); {
		page, err := timed(ctx, b, func(ctx context.Context) (*s3.ListObjectsV2Output, error) { return pages.NextPage(ctx) })
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", b.url(prefix), brief(err))
		}
		if aws.ToBool(page.IsTruncated) && !pages.HasMorePages() {
			return nil, fmt.Errorf("cannot list all of %s: the store gives no token for the next page, as ListObjectsV2 needs; name a narrower folder", b.url(prefix))
		}
		for _, object := range page.Contents {
			key, size := aws.ToString(object.Key), aws.ToInt64(object.Size)
			isMarker := size == 0 && (strings.HasSuffix(key, "/") || strings.HasSuffix(key, "_$folder$"))
			if relative := strings.TrimPrefix(key, root); !isMarker && wanted(relative) {
				file := b.object(key, relative, object.ETag, size)
				file.Modified = aws.ToTime(object.LastModified).UnixNano()
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, func(a, b streams.File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// isDirectoryBucket knows a directory bucket, or an access point to one, by the
// ending that Amazon reserves. These list only prefixes that end in a slash.
func isDirectoryBucket(name string) bool {
	return strings.HasSuffix(name, "--x-s3") || strings.HasSuffix(name, "--xa-s3")
}

// timed bounds a request whose reply is small.
func timed[T any](ctx context.Context, b *bucket, request func(context.Context) (T, error)) (T, error) {
	if b.timeout <= 0 {
		return request(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	return request(ctx)
}
