package fileset

import (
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
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/rowchute/rowchute/internal/awsconfig"
)

// bucket is a prefix in S3. A file is staged as a multipart upload, which no
// reader sees until it is completed.
type bucket struct {
	client       *s3.Client
	name, prefix string
}

const (
	partBytes = 16 << 20
	maxParts  = 10000
)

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

func (b *bucket) abandoned(ctx context.Context, journal string) (bool, error) {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: b.key(journal)})
	if status(err) == http.StatusForbidden {
		return false, fmt.Errorf("%w; check the credentials, and that they may list, read, write and delete there", b.explain(journal, err))
	} else if err != nil {
		return false, b.explain(journal, err)
	}
	now, ok := awsmiddleware.GetServerTime(head.ResultMetadata)
	if !ok {
		now = time.Now()
	}
	return now.Sub(aws.ToTime(head.LastModified)) > leaseTime, nil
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

type upload struct {
	bucket   *bucket
	name     string
	id       *string
	parts    []types.CompletedPart
	complete bool
}

func (b *bucket) stage(ctx context.Context, name string, content *io.SectionReader) (staged, error) {
	var checksum types.ChecksumAlgorithm
	if b.client.Options().RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired {
		checksum = types.ChecksumAlgorithmCrc32
	}
	created, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &b.name, Key: b.key(name), ChecksumAlgorithm: checksum})
	if err != nil {
		return nil, b.explain(name, err)
	}
	size := max(partBytes, content.Size()/maxParts+1)
	u := &upload{bucket: b, name: name, id: created.UploadId, parts: make([]types.CompletedPart, (content.Size()+size-1)/size)}
	err = each(ctx, len(u.parts), func(ctx context.Context, i int) error {
		start, number := int64(i)*size, aws.Int32(int32(i+1))
		part, err := b.client.UploadPart(ctx, &s3.UploadPartInput{
			Bucket: &b.name, Key: b.key(name), UploadId: u.id, PartNumber: number, ChecksumAlgorithm: checksum,
			Body: io.NewSectionReader(content, start, min(size, content.Size()-start)),
		})
		if err == nil {
			u.parts[i] = types.CompletedPart{PartNumber: number, ETag: part.ETag, ChecksumCRC32: part.ChecksumCRC32}
		}
		return b.explain(name, err)
	})
	if err != nil {
		discard(ctx, []staged{u})
		return nil, err
	}
	return u, nil
}

func (u *upload) ready() error { return nil }

// reveal outlasts an interrupt, which could only hide whether the object is there.
func (u *upload) reveal(ctx context.Context, overwrite bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	b := u.bucket
	input := &s3.CompleteMultipartUploadInput{
		Bucket: &b.name, Key: b.key(u.name), UploadId: u.id, MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
	}
	if !overwrite {
		input.IfNoneMatch = aws.String("*")
	}
	_, err := b.client.CompleteMultipartUpload(ctx, input)
	if u.complete = err == nil; err != nil && status(err) == 0 {
		return fmt.Errorf("%w: %w", errUnanswered, b.explain(u.name, err))
	}
	return b.explain(u.name, err)
}

func (u *upload) discard(ctx context.Context) {
	if b := u.bucket; !u.complete {
		// What this fails to remove is out of sight, and a lifecycle rule's to clear.
		_, _ = b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: b.key(u.name), UploadId: u.id})
	}
}
