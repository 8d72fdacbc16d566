// Command pikit inspects and runs pi extensions without Node, serves them over
// the wire, and tells whether a runtime keeps their contract.
package main

import (
	"os"

	"github.com/pikit-dev/pikit/cmd/pikit/internal/cli"
)

func main() { os.Exit(cli.Main()) }
