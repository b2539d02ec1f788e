package fileset

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/rowchute/rowchute/internal/backoff"
)

const (
	partBytes = 16 << 20
	maxParts  = 10000
	// tagKey is the metadata by which a load knows its own upload among the objects.
	tagKey = "rowchute-upload"
	// An upload is completed in up to completeTries requests. If none gives a clear
	// result, the load spends up to inquiryTime on finding out.
	completeTries = 3
	inquiryTime   = 20 * time.Second
)

var completeBackoff = backoff.Policy{First: 250 * time.Millisecond, Max: time.Second}

// upload is a file that is staged in a bucket.
type upload struct {
	bucket   *bucket
	name     string
	tag      string
	id       *string
	parts    []types.CompletedPart
	complete bool
}

func (b *bucket) stage(ctx context.Context, name string, content *io.SectionReader) (staged, error) {
	var checksum types.ChecksumAlgorithm
	if b.client.Options().RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired {
		checksum = types.ChecksumAlgorithmCrc32
	}
	return b.upload(ctx, name, checksum, content.Size(), func(ctx context.Context, id *string, number *int32, start, size int64) (types.CompletedPart, error) {
		part, err := b.client.UploadPart(ctx, &s3.UploadPartInput{
			Bucket: &b.name, Key: b.key(name), UploadId: id, PartNumber: number, ChecksumAlgorithm: checksum,
			Body: io.NewSectionReader(content, start, size),
		})
		if err != nil {
			return types.CompletedPart{}, err
		}
		return types.CompletedPart{PartNumber: number, ETag: part.ETag, ChecksumCRC32: part.ChecksumCRC32}, nil
	})
}

// stageCopy goes in parts, since one request copies at most 5 GB.
func (b *bucket) stageCopy(ctx context.Context, name, from string) (staged, error) {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: b.key(from)})
	if err != nil {
		return nil, b.explain(from, err)
	}
	source, total := httpbinding.EscapePath(b.name+"/"+*b.key(from), false), aws.ToInt64(head.ContentLength)
	return b.upload(ctx, name, "", total, func(ctx context.Context, id *string, number *int32, start, size int64) (types.CompletedPart, error) {
		input := &s3.UploadPartCopyInput{Bucket: &b.name, Key: b.key(name), UploadId: id, PartNumber: number, CopySource: &source}
		if size < total { // Amazon refuses a range of a small object
			input.CopySourceRange = aws.String(fmt.Sprintf("bytes=%d-%d", start, start+size-1))
		}
		part, err := b.client.UploadPartCopy(ctx, input)
		if err != nil || part.CopyPartResult == nil {
			return types.CompletedPart{}, cmp.Or(err, errUnanswered)
		}
		return types.CompletedPart{PartNumber: number, ETag: part.CopyPartResult.ETag}, nil
	})
}

// partSender stores a range of a file as a part of the upload that has an id.
type partSender func(ctx context.Context, id *string, number *int32, start, size int64) (types.CompletedPart, error)

func (b *bucket) upload(ctx context.Context, name string, checksum types.ChecksumAlgorithm, total int64, send partSender) (staged, error) {
	tag := rand.Text()
	created, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
		Bucket: &b.name, Key: b.key(name), ChecksumAlgorithm: checksum, Metadata: map[string]string{tagKey: tag},
	})
	if err != nil {
		return nil, b.explain(name, err)
	}
	size := max(partBytes, total/maxParts+1)
	u := &upload{bucket: b, name: name, tag: tag, id: created.UploadId}
	u.parts = make([]types.CompletedPart, (total+size-1)/size)
	err = each(ctx, len(u.parts), func(ctx context.Context, i int) (err error) {
		start := int64(i) * size
		u.parts[i], err = send(ctx, u.id, aws.Int32(int32(i+1)), start, min(size, total-start))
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
//
// S3 sends the status 200 at once and the result later, so only a result proves
// success. Only a refusal of the first request proves failure: a later one may be
// refused just because the first has worked.
func (u *upload) reveal(ctx context.Context, overwrite bool) error {
	ctx = context.WithoutCancel(ctx)
	trying, cancel := context.WithTimeout(ctx, cleanupTime)
	defer cancel()
	err := u.requestCompletion(trying, overwrite)
	if err == nil || isRefusal(err) {
		u.complete = err == nil
		return u.bucket.explain(u.name, err)
	}
	for try := 1; try < completeTries && err != nil && !isRefusal(err); try++ {
		if completeBackoff.Wait(trying, try) != nil {
			break
		}
		err = u.requestCompletion(trying, overwrite)
	}
	if err != nil {
		err = u.inquire(ctx, u.bucket.explain(u.name, err))
	}
	u.complete = err == nil
	return err
}

// isRefusal reports whether S3 turned a request down, and would do so again.
func isRefusal(err error) bool {
	return status(err) >= 400 && status(err) < 500 && status(err) != http.StatusTooManyRequests
}

func (u *upload) requestCompletion(ctx context.Context, overwrite bool) error {
	b := u.bucket
	input := &s3.CompleteMultipartUploadInput{
		Bucket: &b.name, Key: b.key(u.name), UploadId: u.id, MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
	}
	if !overwrite {
		input.IfNoneMatch = aws.String("*")
	}
	// The SDK's own retries would hide that an earlier request went unanswered.
	result, err := b.client.CompleteMultipartUpload(ctx, input, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
	if err == nil && aws.ToString(result.ETag) == "" {
		return errors.New("the reply has no result")
	}
	return err
}

// inquire finds out what became of an upload whose completion failed in an unclear
// way. It aborts the upload first, so that the answer stays true.
func (u *upload) inquire(ctx context.Context, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, inquiryTime)
	defer cancel()
	abortErr := u.abort(ctx)
	head, err := u.bucket.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &u.bucket.name, Key: u.bucket.key(u.name)})
	switch {
	case err == nil && head.Metadata[tagKey] == u.tag:
		return nil
	case abortErr == nil && (err == nil || status(err) == http.StatusNotFound):
		return failure
	}
	return fmt.Errorf("%w: %s", errUnanswered, failure.Error())
}

func (u *upload) abort(ctx context.Context) error {
	b := u.bucket
	input := &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: b.key(u.name), UploadId: u.id}
	_, err := b.client.AbortMultipartUpload(ctx, input)
	return err
}

func (u *upload) discard(ctx context.Context) {
	if !u.complete {
		_ = u.abort(ctx) // what is left is out of sight, and a lifecycle rule's to clear
	}
}
