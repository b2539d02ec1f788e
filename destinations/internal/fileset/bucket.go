package fileset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/rowchute/rowchute/internal/client/awsconfig"
)

// bucket is a prefix in S3. A file is staged as a multipart upload, which no
// reader sees until it is completed.
type bucket struct {
	client       *s3.Client
	name, prefix string
}

func openBucket(ctx context.Context, settings awsconfig.Settings, location string) (*bucket, error) {
	name, prefix, err := awsconfig.SplitS3(location)
	if err != nil {
		return nil, err
	}
	client, err := settings.S3(ctx, name)
	return &bucket{client, name, prefix}, err
}

func (b *bucket) key(name string) *string { return aws.String(b.prefix + name) }

func (b *bucket) create() error { return nil }

func (b *bucket) lock(context.Context) (func(), error) { return func() {}, nil }

func (b *bucket) newDraft() *draft { return nil }

func (b *bucket) sync() error { return nil }

func (b *bucket) close() { awsconfig.Release(b.client.Options().HTTPClient) }

func status(err error) int {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return reply.HTTPStatusCode()
	}
	return 0
}

// explain names the object, and gives S3's errors the meanings of a file system's.
func (b *bucket) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	switch api, ok := errors.AsType[smithy.APIError](err); {
	case !ok:
	case api.ErrorCode() == "NoSuchKey", api.ErrorCode() == "NotFound":
		err = fs.ErrNotExist
	case status(err) == http.StatusPreconditionFailed, status(err) == http.StatusConflict:
		err = fs.ErrExist
	default:
		err = api
	}
	return fmt.Errorf("s3://%s/%s%s: %w", b.name, b.prefix, name, err)
}

func (b *bucket) readJournal(ctx context.Context, name string) (foundJournal, error) {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
	if status(err) == http.StatusForbidden {
		const fix = "check the credentials, and that they may list, read, write and delete there"
		return foundJournal{}, fmt.Errorf("%w; %s", b.explain(name, err), fix)
	} else if err != nil {
		return foundJournal{}, b.explain(name, err)
	}
	defer object.Body.Close()
	now, ok := awsmiddleware.GetServerTime(object.ResultMetadata)
	if !ok {
		now = time.Now()
	}
	text, err := io.ReadAll(object.Body)
	age := now.Sub(aws.ToTime(object.LastModified))
	found := foundJournal{text: text, version: aws.ToString(object.ETag), abandoned: age > leaseTime}
	return found, b.explain(name, err)
}

func (b *bucket) swapJournal(ctx context.Context, name, version string, text []byte) error {
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &b.name, Key: b.key(name), IfMatch: &version, Body: bytes.NewReader(text),
	})
	return b.explain(name, err)
}

func (b *bucket) read(ctx context.Context, name string, n int64) ([]byte, error) {
	input := &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)}
	if n > 0 {
		input.Range = aws.String(fmt.Sprint("bytes=0-", n-1))
	} else if n < 0 {
		input.Range = aws.String(fmt.Sprint("bytes=-", -n))
	}
	object, err := b.client.GetObject(ctx, input)
	if status(err) == http.StatusRequestedRangeNotSatisfiable {
		return nil, nil // the object is empty
	} else if err != nil {
		return nil, b.explain(name, err)
	}
	defer object.Body.Close()
	content, err := io.ReadAll(object.Body)
	return content, b.explain(name, err)
}

func (b *bucket) list(ctx context.Context, folder string) (names []string, _ error) {
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: b.key(folder + "/")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.explain(folder, err)
		}
		for _, object := range page.Contents {
			names = append(names, strings.TrimPrefix(aws.ToString(object.Key), b.prefix))
		}
	}
	return names, nil
}

func (b *bucket) remove(ctx context.Context, name string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: b.key(name)})
	return b.explain(name, err)
}
