// Package dynamo reads and writes one DynamoDB table, for the source, the
// destination and the typed table alike.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/awsconfig"
	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/kv"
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
		// Throttling is routine in bulk work, so the SDK's budget of retries would soon run out.
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.RateLimiter = attempts, ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(n int, _ error) (time.Duration, error) { return kv.Backoff(n), nil })
		})
	})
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

// Inspect returns the table, whose columns are its key attributes, and roughly how
// many items it has. It returns nil if there is no such table.
func (c *Client) Inspect(ctx context.Context) (_ *udx.Table, items int64, _ error) {
	// This is the first request, so a wrong endpoint must not take long to fail.
	impatient := func(o *dynamodb.Options) { o.Retryer = retry.AddWithMaxAttempts(o.Retryer, 6) }
	for wait := 1; ; wait++ {
		out, err := c.api.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &c.Name}, impatient)
		if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
			return nil, 0, nil
		} else if err != nil {
			return nil, 0, c.fail("describe", err)
		}
		if out.Table.TableStatus != types.TableStatusCreating {
			if out.Table.ItemCount != nil {
				items = *out.Table.ItemCount
			}
			return c.keyOf(out.Table), items, nil
		}
		if err := follow.Sleep(ctx, kv.Backoff(min(wait, 6))); err != nil {
			return nil, 0, err
		}
	}
}

func (c *Client) keyOf(d *types.TableDescription) *udx.Table {
	table := &udx.Table{Name: c.Name}
	for _, key := range d.KeySchema { // the hash key is always first
		i := slices.IndexFunc(d.AttributeDefinitions, func(a types.AttributeDefinition) bool { return *a.AttributeName == *key.AttributeName })
		t := udx.Type{Kind: udx.Text}
		switch d.AttributeDefinitions[i].AttributeType {
		case types.ScalarAttributeTypeN:
			t = udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}
		case types.ScalarAttributeTypeB:
			t.Kind = udx.Binary
		}
		table.Columns = append(table.Columns, udx.Column{Name: *key.AttributeName, Type: t, NotNull: true})
		table.Key = append(table.Key, *key.AttributeName)
	}
	return table
}

// Describe implements kv.Store.
func (c *Client) Describe(ctx context.Context) (*udx.Table, error) {
	table, _, err := c.Inspect(ctx)
	return table, err
}

func (c *Client) create(ctx context.Context, shape udx.Table) (*udx.Table, error) {
	if n := len(shape.Key); n < 1 || n > 2 {
		return nil, udx.Usagef("the new DynamoDB table %s needs a key of one or two columns: --key HASH[,RANGE]", c.Name)
	}
	in := &dynamodb.CreateTableInput{TableName: &c.Name, BillingMode: types.BillingModePayPerRequest}
	for i, name := range shape.Key {
		column := shape.Columns[slices.IndexFunc(shape.Columns, func(c udx.Column) bool { return c.Name == name })]
		in.KeySchema = append(in.KeySchema, types.KeySchemaElement{AttributeName: &name, KeyType: []types.KeyType{types.KeyTypeHash, types.KeyTypeRange}[i]})
		in.AttributeDefinitions = append(in.AttributeDefinitions, types.AttributeDefinition{AttributeName: &name, AttributeType: keyType(column.Type.Kind)})
	}
	_, err := c.api.CreateTable(ctx, in)
	if _, raced := errors.AsType[*types.ResourceInUseException](err); err != nil && !raced {
		return nil, c.fail("create", err)
	}
	// A new table may be unknown to DescribeTable for a moment.
	for n := 1; n < attempts; n++ {
		if table, err := c.Describe(ctx); table != nil || err != nil {
			return table, err
		}
		if err := follow.Sleep(ctx, kv.Backoff(n)); err != nil {
			return nil, err
		}
	}
	return nil, c.Absent()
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
	return follow.Sleep(ctx, wait)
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
		if stalls++; stalls == attempts {
			return c.fail("write to", errors.New("it keeps leaving items unprocessed; raise its capacity, or set --max-capacity"))
		}
		if err := follow.Sleep(ctx, kv.Backoff(stalls)); err != nil {
			return err
		}
		requests = left
	}
}
