// Package dynamo reads and writes one DynamoDB table, for the source, the
// destination and the typed table alike.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/client/awsconfig"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

// Scheme starts a table's location.
const Scheme = "dynamodb://"

// attempts at one request span about a minute and a half.
const attempts = 20

// Settings are those that reading and writing share.
type Settings struct {
	// URL is dynamodb://TABLE.
	URL string
	awsconfig.Settings
	// MaxCapacity, if positive, is the capacity units to use in a second.
	MaxCapacity float64
}

// Params binds the settings.
func (s *Settings) Params() []udx.Param {
	return append(s.Settings.Params(), udx.Param{
		Name: "max_capacity", Value: &s.MaxCapacity, Help: "Use at most `N` of a DynamoDB table's capacity units a second (default: no cap)",
	})
}

// TableName is the table that the URL names, if any.
func (s *Settings) TableName() string {
	return strings.TrimSuffix(s.URL[min(len(Scheme), len(s.URL)):], "/")
}

// Client serves one table.
type Client struct {
	Name string

	api      *dynamodb.Client
	capacity float64
	mu       sync.Mutex
	paidOff  time.Time // when the capacity used so far is within the cap
}

// Connect returns a client of the named table. It makes no request.
func (s *Settings) Connect(ctx context.Context, name string) (*Client, error) {
	switch {
	case !strings.HasPrefix(strings.ToLower(s.URL), Scheme), !regexp.MustCompile(`^[\w.-]{3,255}$`).MatchString(name):
		return nil, udx.Usagef("expected dynamodb://TABLE, where TABLE is 3 to 255 letters, digits, dots, dashes and underscores")
	case !(s.MaxCapacity >= 0):
		return nil, udx.Usagef("--max-capacity cannot be negative")
	}
	cfg, err := s.Load(ctx)
	if err != nil {
		return nil, err
	}
	api := dynamodb.NewFromConfig(cfg, func(o *dynamodb.Options) {
		if o.Region == "" && o.BaseEndpoint != nil {
			o.Region = awsconfig.AnyRegion
		}
		// Throttling is routine in bulk work, so the SDK's budget of retries would soon run out.
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.RateLimiter = attempts, ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(n int, _ error) (time.Duration, error) { return kv.Backoff(n), nil })
			o.Retryables = append(o.Retryables, retry.RetryableErrorCode{Codes: map[string]struct{}{"ReplicatedWriteConflictException": {}}})
		})
	})
	if api.Options().Region == "" { // each region has its own tables, so a guess could create one
		return nil, udx.Usagef("say which region the DynamoDB table is in, with --aws-region or AWS_REGION")
	}
	return &Client{Name: name, api: api, capacity: s.MaxCapacity}, nil
}

// Close releases the connections.
func (c *Client) Close() error {
	awsconfig.Release(c.api.Options().HTTPClient)
	return nil
}

func (c *Client) fail(doing string, err error) error {
	return fmt.Errorf("cannot %s the DynamoDB table %s in %s: %w", doing, c.Name, c.api.Options().Region, err)
}

// Absent is the error for a table that does not exist.
func (c *Client) Absent() error {
	return c.fail("find", errors.New("check its name, --aws-region and --aws-profile"))
}

// spend accounts for a request's capacity, and waits until the cap allows another.
func (c *Client) spend(ctx context.Context, used ...types.ConsumedCapacity) error {
	if c.capacity == 0 {
		return nil
	}
	c.mu.Lock()
	// Up to a second of idleness is made up for.
	if floor := time.Now().Add(-time.Second); c.paidOff.Before(floor) {
		c.paidOff = floor
	}
	for _, u := range used {
		if u.CapacityUnits != nil {
			c.paidOff = c.paidOff.Add(time.Duration(*u.CapacityUnits / c.capacity * float64(time.Second)))
		}
	}
	wait := time.Until(c.paidOff)
	c.mu.Unlock()
	return backoff.Sleep(ctx, wait)
}

func (c *Client) write(ctx context.Context, requests []types.WriteRequest) error {
	for stalls := 0; ; {
		out, err := c.api.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{
			RequestItems: map[string][]types.WriteRequest{c.Name: requests}, ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
		})
		if err != nil {
			return c.fail("write to", err)
		}
		left := out.UnprocessedItems[c.Name]
		if err := c.spend(ctx, out.ConsumedCapacity...); err != nil || len(left) == 0 {
			return err
		}
		if len(left) < len(requests) {
			stalls = 0
		}
		stalls++
		if stalls == attempts {
			return c.fail("write to", errors.New("it keeps leaving items unprocessed; raise its capacity, or set --max-capacity"))
		}
		if err := backoff.Sleep(ctx, kv.Backoff(stalls)); err != nil {
			return err
		}
		requests = left
	}
}
