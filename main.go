// Rolltop shows Kubernetes rollouts live, says why one is stuck, and takes it back safely.
//
// Its packages are not offered as a Go API: they may change in any release.
package main

import (
	"os"

	"github.com/rolltop/rolltop/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
