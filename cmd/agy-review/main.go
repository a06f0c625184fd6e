// Command agy-review gets a read-only second opinion on a git change from a model,
// and proves that the model was given all of it. Run it with --help.
package main

import (
	"os"

	"github.com/agy-review/agy-review/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
