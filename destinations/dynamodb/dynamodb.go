// Package dynamodb loads rows into a DynamoDB table, as one item for each key.
//
// DynamoDB has no transaction over a load. Items are overwritten by key, so
// running a failed load again completes it.
package dynamodb

import (
	"context"

	"github.com/rowchute/rowchute/internal/client/dynamo"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

// Destination is a DynamoDB table, which is created if it is absent.
type Destination struct{ dynamo.Settings }

// New returns a destination with the default settings.
func New() *Destination { return new(Destination) }

// Spec implements udx.Plugin.
func (d *Destination) Spec() udx.Spec {
	return udx.Spec{
		Name:    "dynamodb",
		Summary: "Write items to a DynamoDB table, by key and with no transaction",
		Examples: []string{
			"rowchute load orders.jsonl --to dynamodb://orders --key customer,id --repeats json",
			"rowchute load postgres://app@db/shop --from-table prices --to dynamodb://prices --max-capacity 500",
		},
		Location: &d.URL,
		Schemes:  []string{"dynamodb:"},
		Params:   d.Params(),
	}
}

// Dialect implements udx.Destination.
func (d *Destination) Dialect() udx.Dialect { return kv.Dialect{Finite: true} }

// Begin implements udx.Destination.
func (d *Destination) Begin(ctx context.Context, opts udx.LoadOptions) (udx.Load, error) {
	return kv.Begin(opts, func() (kv.Store, error) { return d.Connect(ctx, opts.Table) })
}
