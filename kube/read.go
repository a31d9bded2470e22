package kube

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
)

// metricsInterval matches how often the metrics server samples. It cannot be watched.
const metricsInterval = 15 * time.Second

func (s *Session) read(ctx context.Context, j *job) {
	switch source := j.need.Source; {
	case source == model.IndexWatch:
		s.fillIndex(ctx, j)
	case source == model.ObjectWatch:
		s.watchObjects(ctx, j)
	case source.IsLog() && s.options.NoLogs:
		s.answer(j, model.Answer{Status: model.LeftOut})
	case source == model.SideLog:
		s.followSide(ctx, j)
	case source == model.LogSample:
		s.sampleLog(ctx, j)
	case source == model.PodUsage:
		s.poll(ctx, j, metricsInterval, func() model.Answer { return s.client.podUsage(ctx, j.need.Ref) })
	case source.IsLog() && !s.podExists(j.need.UID): // logs go by name, which a StatefulSet's next pod has too
		s.answer(j, model.Answer{Status: model.Absent, Error: "the pod has been deleted"})
	case source == model.LogStream:
		s.followLog(ctx, j)
	case source == model.Metrics:
		for ctx.Err() == nil {
			answer := s.client.metrics(ctx, j.need.Query)
			s.answer(j, answer)
			sleep(ctx, metricsInterval)
			if answer.Status == model.Absent || answer.Status == model.Forbidden {
				sleep(ctx, 4*metricsInterval)
			}
		}
	case source == model.Manifest:
		s.readOnce(ctx, j, s.client.manifest)
	case source == model.Occupants:
		s.readOnce(ctx, j, s.client.occupants)
	default:
		s.readOnce(ctx, j, s.client.logTail)
	}
}

func (s *Session) podExists(uid types.UID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.HasPod(uid)
}

func (s *Session) readOnce(ctx context.Context, j *job, read func(context.Context, model.Need) model.Answer) {
	for failures := 2; ctx.Err() == nil; failures++ {
		answer := read(ctx, j.need)
		s.answer(j, answer)
		if answer.Status != model.Failed {
			return
		}
		sleep(ctx, backOff(failures, nil))
	}
}

func failure(err error) model.Answer {
	switch {
	case apierrors.IsForbidden(err):
		return model.Answer{Status: model.Forbidden, Error: err.Error()}
	case apierrors.IsNotFound(err) || apierrors.IsBadRequest(err):
		return model.Answer{Status: model.Absent, Error: err.Error()}
	}
	return model.Answer{Status: model.Failed, Error: err.Error()}
}

func (c *Client) manifest(ctx context.Context, need model.Need) model.Answer {
	body, err := c.json(ctx, c.request(http.MethodGet, need.Ref))
	if err != nil {
		return failure(err)
	}
	var fields, metadata map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(body, &fields), json.Unmarshal(fields["metadata"], &metadata)); err != nil {
		return failure(err)
	}
	// A StatefulSet's pod is replaced under the same name.
	if string(metadata["uid"]) != `"`+string(need.UID)+`"` {
		return model.Answer{Status: model.Absent, Error: "it has been deleted"}
	}
	delete(metadata, "managedFields")
	fields["metadata"], _ = json.Marshal(metadata) // raw parts always encode
	body, _ = json.Marshal(fields)
	return model.Answer{Status: model.Present, Manifest: mask.RawDocument(body)}
}

// occupants looks in all namespaces if it may. It is read once, not watched, since that could be every pod there is.
func (c *Client) occupants(ctx context.Context, need model.Need) model.Answer {
	const most = 2000
	answer := model.Answer{Status: model.Present}
	keep := func(object model.Object) {
		if pod, ok := object.(*corev1.Pod); ok && len(answer.Objects) < most {
			if occupant := podspec.AsOccupant(pod, need.Namespace); occupant != nil {
				answer.Objects = append(answer.Objects, occupant)
			}
		}
	}
	_, err := c.list(ctx, model.Query{Ref: model.Ref{Kind: model.PodKind}}, keep)
	if apierrors.IsForbidden(err) {
		_, err = c.list(ctx, model.Query{Ref: model.Ref{Kind: model.PodKind, Namespace: need.Namespace}}, keep)
	}
	if err != nil {
		return failure(err)
	}
	return answer
}

func (c *Client) metrics(ctx context.Context, query model.Query) model.Answer {
	var list metricsv1beta1.PodMetricsList
	request := c.rest.Get().AbsPath("/apis", metricsv1beta1.SchemeGroupVersion.String()).MaxRetries(0).
		Namespace(query.Namespace).Resource("pods").Param("labelSelector", query.Labels)
	if err := c.do(ctx, request).Into(&list); err != nil {
		return failure(err)
	}
	usage := map[string]model.Usage{}
	for _, pod := range list.Items {
		for _, container := range pod.Containers {
			usage[pod.Name] = usage[pod.Name].Add(model.UsageOf(container.Usage))
		}
	}
	return model.Answer{Status: model.Present, Usage: usage}
}
