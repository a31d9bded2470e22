package samples

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/traffic"
)

// Bounds on what is read for the callers of one rollout.
const (
	mostCallers    = 4
	podsOfACaller  = 3
	mostConfigMaps = 3
)

// A survey has the workloads of a namespace that may call another. Making one goes through them all, so its rollouts
// share it for a while.
type survey struct {
	candidates []candidate
	// among is how many workloads and Services there were, at made.
	among int
	made  time.Time
}

type candidate struct {
	uid types.UID
	// services are those that its settings name.
	services []string
	isProxy  bool
}

func (k *Kept) surveyAround(r *model.Rollout, now time.Time) survey {
	among := len(r.Neighbours.Workloads) + len(r.Neighbours.Services)
	if last := k.surveys[r.Namespace]; last.among == among && now.Sub(last.made) < time.Minute {
		return last
	}
	s, outlines := survey{among: among, made: now}, kinds.Outlines(r.Neighbours.Workloads)
	slices.SortFunc(outlines, func(a, b *model.Rollout) int { return a.Compare(b.Ref) })
	for _, other := range outlines {
		if other.Template == nil || other.Wanted == 0 {
			continue
		}
		c := candidate{uid: other.UID(), isProxy: traffic.IsProxy(other.Template)}
		for _, service := range traffic.ServicesNamedIn(r, traffic.SettingsOf(other.Template)) {
			c.services = append(c.services, service.Name)
		}
		if c.isProxy || len(c.services) > 0 {
			s.candidates = append(s.candidates, c)
		}
	}
	if k.surveys == nil {
		k.surveys = map[string]survey{}
	}
	k.surveys[r.Namespace] = s
	return s
}

// likelyCallers puts a few that name one of a rollout's Services first, and then the proxies.
func (s survey) likelyCallers(rollout types.UID, own []*model.Service) []types.UID {
	var proxies, others []types.UID
	for _, c := range s.candidates {
		switch {
		case c.uid == rollout:
		case slices.ContainsFunc(own, func(service *model.Service) bool { return slices.Contains(c.services, service.Name) }):
			others = append(others, c.uid)
		case c.isProxy:
			proxies = append(proxies, c.uid)
		}
	}
	workloads := slices.Concat(others[:min(len(others), mostCallers/2)], proxies, others[min(len(others), mostCallers/2):])
	return workloads[:min(len(workloads), 2*mostCallers)]
}

// callers finds the workloads whose logs can tell how a rollout's requests went before some deploys and after them.
func (k *Kept) callers(in Input, reads *reads, deploys []time.Time) (callers []compare.Caller) {
	r := in.Rollout
	own := traffic.ServicesOf(r)
	if len(own) == 0 || len(deploys) == 0 || r.New.Count(model.Serving) == 0 {
		return nil
	}
	for _, need := range r.Neighbours.WorkloadNeeds {
		reads.ask(need)
	}
	for _, uid := range k.surveyAround(r, in.Now).likelyCallers(r.UID(), own) {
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
