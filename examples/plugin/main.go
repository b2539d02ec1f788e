// Command rowchute-ltsv is rowchute with one more parser, from a module of its own.
//
//	go run . load testdata/access.ltsv --show 3
package main

import (
	"os"

	"github.com/rowchute/rowchute/cli"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

func main() {
	os.Exit(cli.Main("", append(plugins.All(), func() udx.Plugin { return NewParser() })...))
}
