package samples

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/traffic"
)

// Bounds on what is read for the callers of one rollout.
const (
	mostCallers    = 4
	podsOfACaller  = 3
	mostConfigMaps = 3
)

// candidates are the workloads that may call a rollout. Finding them goes through the whole namespace, so they are kept
// for a while.
type candidates struct {
	workloads []types.UID
	// among is how many workloads there were, at found.
	among int
	found time.Time
}

func (c *candidates) update(r *model.Rollout, own []*model.Service, now time.Time) {
	if c.among == len(r.Neighbours.Workloads) && now.Sub(c.found) < time.Minute {
		return
	}
	var proxies, others []types.UID
	outlines := kinds.Outlines(r.Neighbours.Workloads)
	slices.SortFunc(outlines, func(a, b *model.Rollout) int { return a.Compare(b.Ref) })
	for _, other := range outlines {
		switch {
		case other.UID() == r.UID() || other.Template == nil || other.Wanted == 0:
		case lists.Overlap(traffic.ServicesNamedIn(r, traffic.SettingsOf(other.Template)), own):
			others = append(others, other.UID())
		case traffic.IsProxy(other.Template):
			proxies = append(proxies, other.UID())
		}
	}
	workloads := slices.Concat(others[:min(len(others), mostCallers/2)], proxies, others[min(len(others), mostCallers/2):])
	*c = candidates{workloads[:min(len(workloads), 2*mostCallers)], len(r.Neighbours.Workloads), now}
}

// callers finds the workloads whose logs can tell how a rollout's requests went before some deploys and after them.
func (k *Kept) callers(in Input, h *sampled, reads *reads, deploys []time.Time) (callers []compare.Caller) {
	r := in.Rollout
	own := traffic.ServicesOf(r)
	if len(own) == 0 || len(deploys) == 0 || r.New.Count(model.Serving) == 0 {
		return nil
	}
	for _, need := range r.Neighbours.WorkloadNeeds {
		reads.ask(need)
	}
	h.callers.update(r, own, in.Now)
	for _, uid := range h.callers.workloads {
		if len(callers) == mostCallers {
			break
		}
		caller := in.Neighbour(uid, reads.ask)
		if caller == nil || caller.New == nil || !caller.Began().Before(slices.MaxFunc(deploys, time.Time.Compare)) {
			continue
		}
		forwards, isProxy := forwardsOf(caller, reads), traffic.IsProxy(caller.Template)
		leadsHere := func(f requests.Forward) bool { return slices.Contains(own, traffic.Upstream(r, f.Host)) }
		if len(forwards) > 0 && !slices.ContainsFunc(forwards, leadsHere) {
			continue
		}
		pods := caller.SampledPods(caller.New, podsOfACaller)
		reads.logs(caller, caller.New, pods)
		reads.earlierLogs(caller, caller.New, pods, deploys)
		callers = append(callers, compare.Caller{
			Name: caller.Name, Revision: caller.New.Name, History: &k.use(uid).History,
			Reaches: func(key requests.Key) (reaches, isKnown bool) {
				upstream := cmp.Or(key.Upstream, requests.HostFor(forwards, key.Route))
				service := traffic.Upstream(r, upstream)
				mayBeOneOfItsPods := service == nil && (upstream == "" || traffic.IsAddress(upstream))
				return slices.Contains(own, service), !isProxy || !mayBeOneOfItsPods
			},
		})
	}
	return callers
}

// forwardsOf reads where a proxy sends its routes. Any other workload has none.
func forwardsOf(r *model.Rollout, reads *reads) (forwards []requests.Forward) {
	if !traffic.IsProxy(r.Template) {
		return nil
	}
	names := traffic.MountedConfigMaps(r.Template)
	for _, name := range names[:min(len(names), mostConfigMaps)] {
		query := model.Query{Source: model.ProxyConfig, Ref: r.Beside(model.ConfigMap, name)}
		forwards = append(forwards, reads.ask(model.Need{Query: query, Version: r.New.Name}).Forwards...)
	}
	return forwards
}

// passesOn returns a function that names the other Service to which a proxy sends a route.
func passesOn(r *model.Rollout, reads *reads) func(requests.Route) string {
	forwards := forwardsOf(r, reads)
	return func(route requests.Route) string {
		if service := traffic.Upstream(r, requests.HostFor(forwards, route)); service != nil && !traffic.Selects(service, r.Template) {
			return service.Name
		}
		return ""
	}
}
