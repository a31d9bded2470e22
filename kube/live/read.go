package live

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/kube/podlog"
	"github.com/rolltop/rolltop/kube/scrape"
	"github.com/rolltop/rolltop/kube/write"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/rollback"
)

const (
	// metricsInterval matches how often the metrics server samples. It cannot be watched.
	metricsInterval = 15 * time.Second
	sideLogInterval = time.Second
	// refusedInterval is how long to wait before asking again for what was refused, or is not served.
	refusedInterval = time.Minute
)

// read answers a job's need in the way that its source calls for, until ctx ends or nothing more can come.
func (s *Session) read(ctx context.Context, j *job) {
	if j.need.Source.IsLog() && !s.options.NoLogs {
		s.learnSecretsOf(ctx, j.need.Query)
	}
	switch source := j.need.Source; {
	case source == model.IndexWatch:
		s.fillIndex(ctx, j)
	case source == model.ObjectWatch:
		s.watchObjects(ctx, j)
	case source.IsLog() && s.options.NoLogs:
		s.answer(j, model.Answer{Status: model.LeftOut})
	case source == model.SideLog:
		var last []model.Query
		containers := func() []model.Query {
			if now := s.containersOf(j.need.Side); !slices.Equal(now, last) {
				s.learnSecretsOf(ctx, now...)
				last = now
			}
			return last
		}
		s.poll(ctx, j, sideLogInterval, s.logReader().Side(ctx, containers))
	case source == model.LogSample:
		s.poll(ctx, j, paceOf(j.need), s.logReader().Sampler(ctx, j.need))
	case source == model.EarlierLog:
		s.readOnce(ctx, j, s.logReader().Earlier)
	case source == model.PodMetrics && (s.options.NoScrape || s.client.ReadOnly()):
		s.answer(j, model.Answer{Status: model.LeftOut})
	case source == model.PodMetrics:
		scraper := scrape.Scraper{Client: s.client, Need: j.need, Mask: s.logReader().Mask}
		defer scraper.Close()
		s.poll(ctx, j, paceOf(j.need), func() model.Answer { return scraper.Read(ctx) })
	case source == model.ProxyConfig:
		s.readOnce(ctx, j, s.client.Forwards)
	case source == model.PodUsage:
		s.poll(ctx, j, metricsInterval, func() model.Answer { return s.client.PodUsage(ctx, j.need.Ref) })
	case source.IsLog() && !s.podExists(j.need.UID): // logs go by name, which a StatefulSet's next pod has too
		s.answer(j, model.Answer{Status: model.Absent, Error: "the pod has been deleted"})
	case source == model.LogStream:
		s.readOnce(ctx, j, func(ctx context.Context, need model.Need) model.Answer {
			return s.logReader().Follow(ctx, need, func(batch model.Answer) { s.answer(j, batch) })
		})
	case source == model.Metrics:
		for ctx.Err() == nil {
			answer := s.client.Metrics(ctx, j.need.Query)
			s.answer(j, answer)
			kube.Sleep(ctx, metricsInterval)
			if answer.Status == model.Absent || answer.Status == model.Forbidden {
				kube.Sleep(ctx, 4*metricsInterval)
			}
		}
	case source == model.HelmSteps:
		s.readOnce(ctx, j, s.helmSteps)
	case source == model.Permission:
		s.readOnce(ctx, j, s.client.MayPatch)
	case source == model.Manifest:
		s.readOnce(ctx, j, s.client.Manifest)
	case source == model.Occupants:
		s.readOnce(ctx, j, s.client.Occupants)
	default:
		s.readOnce(ctx, j, s.logReader().Tail)
	}
}

// helmSteps is the one way by which anything of the data of Helm's Secrets reaches the store, and that is masked.
func (s *Session) helmSteps(ctx context.Context, need model.Need) model.Answer {
	release, err := write.DryRun(s.client).HelmRelease(ctx, model.Owner{Tool: model.Helm, Name: need.Name, Namespace: need.Namespace})
	if err != nil { // it only adds to a history, so it is not asked for again until Helm next writes
		return model.Answer{Status: model.Absent, Version: need.Version, Error: err.Error()}
	}
	return model.Answer{Status: model.Present, Version: need.Version, HelmSteps: rollback.Steps(release)}
}

func paceOf(sample model.Need) time.Duration {
	if sample.Unhurried {
		return 3 * logs.SlotLength
	}
	return logs.SlotLength
}

func (s *Session) podExists(uid types.UID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.HasPod(uid)
}

// readOnce tries until it has an answer that is not a passing failure.
func (s *Session) readOnce(ctx context.Context, j *job, read func(context.Context, model.Need) model.Answer) {
	for failures := 2; ctx.Err() == nil; failures++ {
		answer := read(ctx, j.need)
		s.answer(j, answer)
		if answer.Status != model.Failed {
			return
		}
		kube.Sleep(ctx, backOff(failures, nil))
	}
}

// poll answers a job again and again.
func (s *Session) poll(ctx context.Context, j *job, interval time.Duration, read func() model.Answer) {
	for failures := 0; ctx.Err() == nil; {
		next := time.Now().Add(interval)
		answer := read()
		s.answer(j, answer)
		if failures++; answer.Status == model.Present {
			failures = 0
		}
		// An endpoint that does not answer costs a new port-forward each time.
		if answer.Status == model.Forbidden || j.need.Source == model.PodMetrics && failures >= 3 {
			next = next.Add(refusedInterval)
		}
		kube.Sleep(ctx, max(time.Until(next), interval/2))
	}
}

func (s *Session) logReader() podlog.Reader {
	mask := func(namespace string, lines []string) []string {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.store.MaskLog(namespace, lines)
	}
	return podlog.Reader{Client: s.client, Mask: mask, Crashed: s.options.Crashed}
}

func (s *Session) containersOf(side model.Side) []model.Query {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.SideLogs(side)
}
