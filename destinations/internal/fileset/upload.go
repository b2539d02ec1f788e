package fileset

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

const (
	partBytes = 16 << 20
	maxParts  = 10000
)

// upload is a file that is staged in a bucket.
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
	created, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &b.name, Key: b.key(name), ChecksumAlgorithm: checksum})
	if err != nil {
		return nil, b.explain(name, err)
	}
	size := max(partBytes, total/maxParts+1)
	u := &upload{bucket: b, name: name, id: created.UploadId, parts: make([]types.CompletedPart, (total+size-1)/size)}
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
