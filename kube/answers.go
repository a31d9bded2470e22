package kube

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/requests"
)

// AnswerFor turns the error of a read into its answer.
func AnswerFor(err error) model.Answer {
	switch {
	case apierrors.IsForbidden(err):
		return model.Answer{Status: model.Forbidden, Error: err.Error()}
	case apierrors.IsNotFound(err) || apierrors.IsBadRequest(err):
		return model.Answer{Status: model.Absent, Error: err.Error()}
	}
	return model.Answer{Status: model.Failed, Error: err.Error()}
}

// Manifest reads a whole object as the server has it, less its managedFields.
func (c *Client) Manifest(ctx context.Context, need model.Need) model.Answer {
	body, err := c.JSON(ctx, c.Request(http.MethodGet, need.Ref))
	if err != nil {
		return AnswerFor(err)
	}
	var fields, metadata map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(body, &fields), json.Unmarshal(fields["metadata"], &metadata)); err != nil {
		return AnswerFor(err)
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

// SecretData reads the values of a Secret, for them to be masked.
func (c *Client) SecretData(ctx context.Context, secret model.Ref) (map[string][]byte, model.Answer) {
	var read corev1.Secret
	if err := c.Do(ctx, c.Request(http.MethodGet, secret)).Into(&read); err != nil {
		return nil, AnswerFor(err)
	}
	return read.Data, model.Answer{Status: model.Present}
}

// Forwards reads where the config of a proxy sends each route. Nothing else of the ConfigMap is kept.
func (c *Client) Forwards(ctx context.Context, need model.Need) model.Answer {
	var config corev1.ConfigMap
	if err := c.Do(ctx, c.Request(http.MethodGet, need.Ref)).Into(&config); err != nil {
		return AnswerFor(err)
	}
	answer := model.Answer{Status: model.Present}
	for _, file := range slices.Sorted(maps.Keys(config.Data)) {
		answer.Forwards = append(answer.Forwards, requests.Forwards(config.Data[file])...)
	}
	return answer
}

// Occupants reads the pods that could keep another off a node.
// It looks in all namespaces if it may. They are not watched, since that could be every pod there is.
func (c *Client) Occupants(ctx context.Context, need model.Need) model.Answer {
	const most = 2000
	answer := model.Answer{Status: model.Present}
	keep := func(object model.Object) {
		if pod, ok := object.(*corev1.Pod); ok && len(answer.Objects) < most {
			if occupant := podspec.AsOccupant(pod, need.Namespace); occupant != nil {
				answer.Objects = append(answer.Objects, occupant)
			}
		}
	}
	_, err := c.List(ctx, model.Query{Ref: model.Ref{Kind: model.PodKind}}, keep)
	if apierrors.IsForbidden(err) {
		_, err = c.List(ctx, model.Query{Ref: model.Ref{Kind: model.PodKind, Namespace: need.Namespace}}, keep)
	}
	if err != nil {
		return AnswerFor(err)
	}
	return answer
}

// Metrics reads the CPU and memory of the pods that a query selects.
func (c *Client) Metrics(ctx context.Context, query model.Query) model.Answer {
	var list metricsv1beta1.PodMetricsList
	request := c.rest.Get().AbsPath("/apis", metricsv1beta1.SchemeGroupVersion.String()).MaxRetries(0).
		Namespace(query.Namespace).Resource("pods").Param("labelSelector", query.Labels)
	if err := c.Do(ctx, request).Into(&list); err != nil {
		return AnswerFor(err)
	}
	usage := map[string]model.Usage{}
	for _, pod := range list.Items {
		for _, container := range pod.Containers {
			usage[pod.Name] = usage[pod.Name].Add(model.UsageOf(container.Usage))
		}
	}
	return model.Answer{Status: model.Present, Usage: usage}
}

// PodUsage reads the CPU and memory of one pod's containers.
func (c *Client) PodUsage(ctx context.Context, pod model.Ref) model.Answer {
	var metrics metricsv1beta1.PodMetrics
	request := c.rest.Get().AbsPath("/apis", metricsv1beta1.SchemeGroupVersion.String()).MaxRetries(0).
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name)
	if err := c.Do(ctx, request).Into(&metrics); err != nil {
		return AnswerFor(err)
	}
	answer := model.Answer{Status: model.Present}
	for _, container := range metrics.Containers {
		usage := model.UsageOf(container.Usage)
		answer.Readings = append(answer.Readings, compare.Reading{
			Container: container.Name, Time: metrics.Timestamp.Time, MilliCPU: usage.MilliCPU, Memory: usage.Memory,
		})
	}
	return answer
}

// MayPatch asks whether the user may change an object. The review persists nothing.
func (c *Client) MayPatch(ctx context.Context, need model.Need) model.Answer {
	kind := kinds.Of(need.Kind)
	review := authorizationv1.SelfSubjectAccessReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "authorization.k8s.io/v1", Kind: "SelfSubjectAccessReview"},
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "patch", Group: kind.Version.Group, Resource: kind.Resource, Namespace: need.Namespace, Name: need.Name,
		}},
	}
	body, _ := json.Marshal(review) // API types always encode
	request := c.RequestPath(http.MethodPost, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").MaxRetries(0).
		Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", "application/json").Body(body)
	reply, err := c.JSON(ctx, request)
	switch {
	case err != nil || json.Unmarshal(reply, &review) != nil: // the plan's own dry run will tell
		return model.Answer{Status: model.Absent}
	case review.Status.Allowed:
		return model.Answer{Status: model.Present}
	}
	return model.Answer{Status: model.Forbidden}
}
