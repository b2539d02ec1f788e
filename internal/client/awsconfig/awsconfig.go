// Package awsconfig builds the AWS SDK's configuration for S3 and DynamoDB.
// Credentials come from the SDK's usual chain.
package awsconfig

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/rowchute/rowchute/udx"
)

// Settings override the environment and the shared config files.
type Settings struct {
	Region, Profile string
	// Endpoint is the URL of a service that stands in for Amazon's.
	Endpoint string
}

// Params binds the settings.
func (s *Settings) Params() []udx.Param {
	return []udx.Param{
		{Name: "aws_region", Value: &s.Region, Access: udx.OwnerOnly, Help: "The AWS `region`, if not that of AWS_REGION or the profile"},
		{Name: "aws_profile", Value: &s.Profile, Access: udx.OwnerOnly, Help: "The `profile` to take from the shared AWS config files"},
		{Name: "aws_endpoint", Value: &s.Endpoint, Access: udx.OwnerOnly, Help: "The `URL` of a compatible service to use instead of Amazon's"},
	}
}

// AnyRegion signs the requests to which the region does not matter.
const AnyRegion = "us-east-1"

const replyTimeout = 2 * time.Minute

// Load reads the configuration. It makes no request.
func (s Settings) Load(ctx context.Context) (aws.Config, error) {
	if u, err := url.Parse(s.Endpoint); s.Endpoint != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil) {
		return aws.Config{}, udx.Usagef("--aws-endpoint must be http://HOST or https://HOST, with no user or password")
	}
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = replyTimeout })
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(s.Region),
		config.WithSharedConfigProfile(s.Profile),
		config.WithBaseEndpoint(s.Endpoint),
		config.WithHTTPClient(client),
		config.WithLogger(logging.Nop{}))
	if err != nil {
		return cfg, fmt.Errorf("cannot read the AWS configuration: %w", err)
	}
	// The SDK's own client gives no way to close its connections.
	if built, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok {
		cfg.HTTPClient = &http.Client{
			Transport:     built.GetTransport(),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return cfg, nil
}

// Release closes the connections of a configuration or a client, given its
// HTTPClient.
func Release(client aws.HTTPClient) {
	if c, ok := client.(*http.Client); ok {
		c.CloseIdleConnections()
	}
}
