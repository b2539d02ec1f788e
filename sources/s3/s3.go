// Package s3 is the source for objects in Amazon S3 and in stores like it.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/rowchute/rowchute/internal/client/awsconfig"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// Source reads the objects that a key, a folder or a glob matches, in the order
// of their keys.
type Source struct {
	// URL is s3://BUCKET/KEY.
	URL string
	// Anonymous reads a public bucket with no credentials.
	Anonymous bool
	// Timeout is how long the server may stay silent.
	Timeout time.Duration
	AWS     awsconfig.Settings
	streams.Options

	guard udx.Guard
}

// New returns a source with the default settings.
func New() *Source { return &Source{Timeout: streams.DefaultTimeout, Options: streams.Defaults()} }

// Spec implements udx.Plugin.
func (s *Source) Spec() udx.Spec {
	return udx.Spec{
		Name:    "s3",
		Summary: "Objects in Amazon S3 or a compatible store",
		Examples: []string{
			"rowchute load s3://exports/orders.xml.gz",
			"rowchute load 's3://logs/fix/2030-*/*.log' --once",
		},
		Params: append(append(s.Params(), s.AWS.Params()...), streams.TimeoutParam(&s.Timeout),
			udx.Param{Name: "s3_anonymous", Value: &s.Anonymous, Help: "Read a public S3 bucket with no credentials"}),
		Location: &s.URL,
		Schemes:  []string{"s3:"},
	}
}

// Confine implements udx.Confinable.
func (s *Source) Confine(guard udx.Guard) { s.guard = guard }

// Open implements udx.Source.
func (s *Source) Open(ctx context.Context, req udx.Request) (udx.Feed, error) {
	if err := s.Check(req); err != nil {
		return nil, err
	}
	name, key, err := awsconfig.SplitS3(s.URL)
	if err != nil {
		return nil, err
	}
	if s.guard != nil {
		if err := s.guard.Cloud("s3://" + name); err != nil {
			return nil, err
		}
	}
	client, err := s.AWS.S3(ctx, name, func(o *s3.Options) {
		if s.Anonymous {
			o.Credentials = aws.AnonymousCredentials{}
		}
	})
	if err != nil {
		return nil, err
	}
	release := func() { awsconfig.Release(client.Options().HTTPClient) }
	b := &bucket{client: client, name: name, timeout: s.Timeout}
	var feed udx.Feed
	table, files, err := b.find(ctx, key)
	if err == nil {
		feed, err = s.Feed(ctx, req, table, "s3", files)
	}
	if err != nil {
		release()
		return nil, err
	}
	return streams.Closing(feed, release), nil
}

type bucket struct {
	client  *s3.Client
	name    string
	timeout time.Duration
}

func (b *bucket) url(key string) string { return "s3://" + b.name + "/" + key }

// object describes an object as it was listed. No other version of it is read.
func (b *bucket) object(key, relative string, etag *string, size int64) streams.File {
	name := b.url(key)
	get := func(ctx context.Context, offset int64) (io.ReadCloser, int64, error) {
		input := &s3.GetObjectInput{Bucket: &b.name, Key: &key, IfMatch: etag}
		if offset > 0 {
			input.Range = aws.String(fmt.Sprintf("bytes=%d-", offset))
		}
		reply, err := b.client.GetObject(ctx, input, func(o *s3.Options) { o.RetryMaxAttempts = 1 }) // Download retries
		switch code := status(err); {
		case code == http.StatusPreconditionFailed:
			return nil, 0, streams.ErrChanged
		case code/100 == 4 && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout:
			return nil, 0, streams.Final(brief(err))
		case err != nil:
			return nil, 0, brief(err)
		}
		// Not every store honours If-Match and Range.
		if bare(reply.ETag) != bare(etag) || reply.ContentLength != nil && *reply.ContentLength != size-offset {
			reply.Body.Close()
			return nil, 0, streams.ErrChanged
		}
		return reply.Body, size, nil
	}
	return streams.File{
		Name: name, Relative: relative, ID: name, Version: bare(etag), Size: size,
		Open: func(ctx context.Context) (io.ReadCloser, error) { return streams.Download(ctx, name, b.timeout, get) },
	}
}

// bare is an ETag without the quotes, which some stores leave out of listings.
func bare(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

// status is the HTTP status of a failed request, or zero.
func status(err error) int {
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && reply.Response != nil && reply.Response.Response != nil {
		return reply.HTTPStatusCode()
	}
	return 0
}

// brief keeps of the server's refusal only its code and message.
func brief(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return errors.New(strings.TrimSuffix(refusal.ErrorCode()+": "+refusal.ErrorMessage(), ": "))
	}
	return err
}
