// Package plugins lists the plugins that rowchute ships with.
package plugins

import (
	"github.com/rowchute/rowchute/udx"
)

// All returns a constructor for each plugin. Parsers and filters are offered a
// stream in this order.
func All() []func() udx.Plugin {
	return []func() udx.Plugin{
		// Sources

		// Filters

		// Parsers

		// Destinations
	}
}

func of[P udx.Plugin](constructor func() P) func() udx.Plugin {
	return func() udx.Plugin { return constructor() }
}
