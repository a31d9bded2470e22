package kube

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/rolltop/rolltop/model/mask"
)

// A Redirect is a flag that takes the place of the context's own cluster.
type Redirect struct {
	// Flag is as it was given, with its value.
	Flag string
	// Contexts are those of the kubeconfig that go to the same address.
	Contexts []string
}

// redirect returns nil if the context's own cluster is used.
func (f *Flags) redirect(kubeconfig clientcmdapi.Config, server string) *Redirect {
	var r Redirect
	switch {
	case f.overrides.ClusterInfo.Server != "":
		r.Flag = "--server " + mask.Text(server)
	case f.overrides.Context.Cluster != "":
		r.Flag = "--cluster " + f.overrides.Context.Cluster
	default:
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(kubeconfig.Contexts)) {
		cluster := kubeconfig.Clusters[kubeconfig.Contexts[name].Cluster]
		if cluster != nil && address(cluster.Server) == address(server) {
			r.Contexts = append(r.Contexts, name)
		}
	}
	return &r
}

// address makes the spellings of one server the same. The path counts, since a proxy can serve a cluster under each.
func address(server string) string {
	if !strings.Contains(server, "://") {
		server = "https://" + server
	}
	parsed, err := url.Parse(server)
	if err != nil {
		return server
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	if host == "localhost" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, cmp.Or(parsed.Port(), "443")) + strings.TrimRight(parsed.Path, "/")
}
