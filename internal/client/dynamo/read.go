package dynamo

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/rowchute/rowchute/internal/client/kv"
)

// Item is a DynamoDB item, or a map inside one.
type Item = map[string]types.AttributeValue

// Read is one segment of a scan, or a query if it has a KeyCondition.
type Read struct {
	Segment, Segments    int
	KeyCondition, Filter *string
	Names                map[string]string
	Values               Item
	// Eventual allows reads that miss the latest writes.
	Eventual bool
	// PageItems, if positive, bounds a page.
	PageItems int
}

type page struct {
	items   []Item
	last    Item
	scanned int32
	used    *types.ConsumedCapacity
}

// Each visits the items. A failed page is asked for again by the same key, so
// none is lost or doubled.
func (c *Client) Each(ctx context.Context, r Read, visit func(Item) error) error {
	var from Item
	size := r.PageItems
	if c.capacity > 0 {
		size = 1 // until the cost of an item is known
	}
	for {
		p, err := c.page(ctx, r, from, size)
		if err != nil {
			return c.fail("read", err)
		}
		for _, item := range p.items {
			if err := visit(item); err != nil {
				return err
			}
		}
		if c.capacity > 0 && p.used != nil && p.used.CapacityUnits != nil {
			if err := c.spend(ctx, *p.used); err != nil {
				return err
			}
			// The next page gets a second's worth of the cap, shared among the segments.
			share := max(c.capacity/float64(min(max(r.Segments, 1), kv.Lanes)), 2)
			size = int(min(max(float64(p.scanned)*share/max(*p.used.CapacityUnits, 1), 1), 1<<20))
		}
		// An empty page is not the end.
		from = p.last
		if len(from) == 0 {
			return nil
		}
	}
}

func (c *Client) page(ctx context.Context, r Read, from Item, size int) (page, error) {
	var limit *int32
	if size > 0 {
		limit = new(int32(size))
	}
	if r.KeyCondition != nil {
		out, err := c.api.Query(ctx, &dynamodb.QueryInput{
			TableName: &c.Name, KeyConditionExpression: r.KeyCondition,
			FilterExpression: r.Filter, ExpressionAttributeNames: r.Names, ExpressionAttributeValues: r.Values,
			ExclusiveStartKey: from, Limit: limit, ConsistentRead: new(!r.Eventual), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
		})
		if err != nil {
			return page{}, err
		}
		return page{out.Items, out.LastEvaluatedKey, out.ScannedCount, out.ConsumedCapacity}, nil
	}
	out, err := c.api.Scan(ctx, &dynamodb.ScanInput{
		TableName: &c.Name, Segment: new(int32(r.Segment)), TotalSegments: new(int32(r.Segments)),
		FilterExpression: r.Filter, ExpressionAttributeNames: r.Names, ExpressionAttributeValues: r.Values,
		ExclusiveStartKey: from, Limit: limit, ConsistentRead: new(!r.Eventual), ReturnConsumedCapacity: types.ReturnConsumedCapacityTotal,
	})
	if err != nil {
		return page{}, err
	}
	return page{out.Items, out.LastEvaluatedKey, out.ScannedCount, out.ConsumedCapacity}, nil
}
