package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/rolltop/rolltop/cli/manifest"
)

// readWorkloads reads the manifests of -f, which must have at least one workload.
func readWorkloads(paths []string, recursive bool, stdin io.Reader) ([]manifest.Workload, error) {
	workloads, err := manifest.Read(paths, recursive, stdin)
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	if len(workloads) == 0 {
		return nil, unknown(fmt.Errorf("there is no Deployment, StatefulSet, DaemonSet or ReplicationController "+
			"in %s.\nCheck the path; -R looks in subfolders too", strings.Join(paths, ", ")))
	}
	return workloads, nil
}
