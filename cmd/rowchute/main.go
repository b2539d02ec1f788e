// Command rowchute loads XML, FIX, SQL results and queues into typed tables.
package main

import (
	"os"

	"github.com/rowchute/rowchute/cli"
	"github.com/rowchute/rowchute/plugins"
)

// version is set by the linker where Go cannot take it from git.
var version string

func main() { os.Exit(cli.Main(version, plugins.All()...)) }
