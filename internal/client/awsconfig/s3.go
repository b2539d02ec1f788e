package awsconfig

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/rowchute/rowchute/udx"
)

// SplitS3 returns the parts of s3://BUCKET/KEY. As in Amazon's own tools, the
// key is taken as written, with no percent escapes.
func SplitS3(location string) (bucket, key string, err error) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	if !strings.EqualFold(scheme, "s3") || bucket == "" || strings.ContainsAny(bucket, "@:;") {
		return "", "", udx.Usagef("an S3 location is s3://BUCKET/KEY, with credentials from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or a profile")
	}
	if strings.Contains(key, "?") && strings.Contains(key, "Signature=") {
		return "", "", udx.Usagef("a presigned URL starts with https://, not s3://")
	}
	return bucket, key, nil
}

// S3 returns a client for a bucket. A service other than Amazon's is addressed
// by path, and Amazon is asked for the bucket's region unless Region is set.
func (s Settings) S3(ctx context.Context, bucket string, options ...func(*s3.Options)) (*s3.Client, error) {
	cfg, err := s.Load(ctx)
	if err != nil {
		return nil, err
	}
	cfg.Region = cmp.Or(cfg.Region, AnyRegion)
	client := s3.NewFromConfig(cfg, append(options, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })...)
	if s.Region != "" || client.Options().BaseEndpoint != nil {
		return client, nil
	}
	if region := bucketRegion(ctx, client, bucket); region != "" {
		client = s3.New(client.Options(), func(o *s3.Options) { o.Region = region })
	}
	return client, nil
}

// bucketRegion is empty unless the client's region is wrong. Other failures are
// left for the real request to report.
func bucketRegion(ctx context.Context, client *s3.Client, bucket string) string {
	_, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket}, func(o *s3.Options) { o.RetryMaxAttempts = 1 })
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return reply.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}
