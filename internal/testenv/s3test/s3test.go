// Package s3test runs a private S3-compatible server, SeaweedFS, on loopback.
package s3test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rowchute/rowchute/internal/testenv"
)

// The only credentials that the server accepts.
const (
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
)

var (
	start   sync.Once
	running *server
	failure error
	buckets atomic.Int64
)

// Main runs a package's tests, and then stops the server if they started it.
func Main(m *testing.M) {
	m.Run()
	Stop()
}

// Stop ends the server, for a TestMain that cannot use Main.
func Stop() {
	if running != nil {
		running.process.Stop(syscall.SIGKILL)
		for _, path := range append(running.sockets, running.folder) {
			os.RemoveAll(path)
		}
	}
}

// Isolate sets the test's environment so that the AWS SDK uses static keys and
// the given endpoint, and reads no shared file and no metadata service.
func Isolate(t testing.TB, endpoint string) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey, "AWS_SESSION_TOKEN": "",
		"AWS_REGION": "us-east-1", "AWS_PROFILE": "", "AWS_DEFAULT_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
		"AWS_ENDPOINT_URL": endpoint, "AWS_ENDPOINT_URL_S3": "", "AWS_ENDPOINT_URL_DYNAMODB": "",
	} {
		t.Setenv(name, value)
		if value == "" {
			os.Unsetenv(name)
		}
	}
}

// Bucket is an empty bucket of one test's own.
type Bucket struct {
	// Endpoint is the server's URL.
	Name, Endpoint string
	Client         *s3.Client

	t testing.TB
}

// New makes a bucket, starting the server if need be, and calls Isolate.
func New(t testing.TB) *Bucket {
	t.Helper()
	weed := testenv.Need(t, testenv.Tool("conda", "bin", "weed"))
	start.Do(func() { running, failure = launch(weed) })
	if failure != nil {
		t.Fatal(failure)
	}
	Isolate(t, running.endpoint)
	b := &Bucket{Name: fmt.Sprint("bucket-", buckets.Add(1)), Endpoint: running.endpoint, Client: running.client, t: t}
	_, err := b.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.Name})
	b.must(err)
	return b
}

// URL returns the s3:// location of a key.
func (b *Bucket) URL(key string) string { return "s3://" + b.Name + "/" + key }

// Put stores an object.
func (b *Bucket) Put(key string, data []byte) {
	b.t.Helper()
	_, err := b.Client.PutObject(b.t.Context(), &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(data)})
	b.must(err)
}

// Get returns an object.
func (b *Bucket) Get(key string) []byte {
	b.t.Helper()
	object, err := b.Client.GetObject(b.t.Context(), &s3.GetObjectInput{Bucket: &b.Name, Key: &key})
	b.must(err)
	defer object.Body.Close()
	data, err := io.ReadAll(object.Body)
	b.must(err)
	return data
}

// Keys lists the first thousand objects.
func (b *Bucket) Keys() []string {
	b.t.Helper()
	page, err := b.Client.ListObjectsV2(b.t.Context(), &s3.ListObjectsV2Input{Bucket: &b.Name})
	b.must(err)
	var keys []string
	for _, object := range page.Contents {
		keys = append(keys, *object.Key)
	}
	return keys
}

func (b *Bucket) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

type server struct {
	process          *testenv.Process
	folder, endpoint string
	sockets          []string // the server has no flag to put these in its folder
	client           *s3.Client
}

const identities = `{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
	"credentials": [{"accessKey": "` + AccessKey + `", "secretKey": "` + SecretKey + `"}]}]}`

func launch(weed string) (*server, error) {
	folder, err := os.MkdirTemp("", "s3test")
	if err != nil {
		return nil, err
	}
	s := &server{folder: folder}
	if err := s.run(weed); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return s, nil
}

func (s *server) run(weed string) error {
	if err := os.WriteFile(filepath.Join(s.folder, "s3.json"), []byte(identities), 0o600); err != nil {
		return err
	}
	cmd := exec.Command(weed, "-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=256",
		"-volume.max=1000", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0")
	cmd.Dir, cmd.Env = s.folder, []string{"HOME=" + s.folder, "TMPDIR=" + s.folder}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		port, err := testenv.FreePort()
		if err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, fmt.Sprintf("-%s=%d", flag, port))
		if part, ok := strings.CutSuffix(flag, ".port.grpc"); ok {
			s.sockets = append(s.sockets, fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, port))
		}
		s.endpoint = fmt.Sprint("http://127.0.0.1:", port) // the last one stays
	}
	s.client = s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &s.endpoint, UsePathStyle: true, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
	var err error
	s.process, err = testenv.Start(cmd, filepath.Join(s.folder, "log"), s.ready)
	return err
}

// ready stores an object, since the S3 port opens before the volumes do.
func (s *server) ready() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	name := aws.String("ready")
	_, _ = s.client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name}) // an earlier try may have made it
	_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: name, Key: name, Body: bytes.NewReader([]byte("yes"))})
	return err
}
