package awsconfig_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rowchute/rowchute/internal/client/awsconfig"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
)

func TestSettingsOutrankTheEnvironment(t *testing.T) {
	s3test.Isolate(t, "http://127.0.0.1:1")
	for settings, want := range map[awsconfig.Settings]string{
		{}: "us-east-1 http://127.0.0.1:1",
		{Region: "eu-west-1", Endpoint: "http://127.0.0.1:2"}: "eu-west-1 http://127.0.0.1:2",
	} {
		client, err := settings.S3(t.Context(), "b")
		if err != nil {
			t.Fatal(err)
		}
		if o := client.Options(); o.Region+" "+aws.ToString(o.BaseEndpoint) != want || !o.UsePathStyle {
			t.Errorf("%+v gave %s at %s", settings, o.Region, aws.ToString(o.BaseEndpoint))
		}
	}
	for _, settings := range []awsconfig.Settings{{Endpoint: "localhost:9000"}, {Endpoint: "http://u:hunter2@localhost"}, {Profile: "none"}} {
		if _, err := settings.Load(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gave: %v", settings, err)
		}
	}
}

// elsewhere answers as Amazon does for a bucket in another region.
type elsewhere struct{}

func (elsewhere) Do(*http.Request) (*http.Response, error) {
	header := http.Header{"X-Amz-Bucket-Region": {"eu-north-1"}}
	return &http.Response{StatusCode: http.StatusMovedPermanently, Header: header, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func TestTheBucketsRegionIsFound(t *testing.T) {
	s3test.Isolate(t, "")
	client, err := awsconfig.Settings{}.S3(t.Context(), "bucket", func(o *s3.Options) { o.HTTPClient = elsewhere{} })
	if err != nil {
		t.Fatal(err)
	}
	if o := client.Options(); o.Region != "eu-north-1" || o.UsePathStyle {
		t.Errorf("region %s, path style %v", o.Region, o.UsePathStyle)
	}
}
