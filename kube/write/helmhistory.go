package write

import (
	"context"
	"errors"
	"net/http"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

// helmRevisionsRead is how far back rolltop looks. Helm keeps as many by default.
const helmRevisionsRead = 10

var errNoHelmHistory = errors.New("no Secret holds its history")

func (w *writer) HelmHistory(ctx context.Context, release model.Owner) ([]model.HelmRevision, error) {
	ctx, cancel := context.WithTimeout(ctx, w.client.Timeout())
	defer cancel()
	var secrets []model.Object
	query := model.Query{
		Ref: model.Ref{Kind: model.Secret, Namespace: release.Namespace}, Labels: helm.Selector(release.Name),
	}
	_, err := w.client.List(ctx, query, func(secret model.Object) { secrets = append(secrets, secret) })
	history := helm.History(release.Name, secrets)
	switch {
	case apierrors.IsForbidden(err):
		return nil, errors.New("you may not list Secrets")
	case err != nil:
		return nil, inWords(err)
	case len(history) == 0:
		return nil, errNoHelmHistory
	}
	return history, nil
}

// HelmRelease is the only place where the data of Helm's Secrets is read.
func (w *writer) HelmRelease(ctx context.Context, release model.Owner) (*helm.Release, error) {
	history, err := w.HelmHistory(ctx, release)
	if err != nil {
		return nil, err
	}
	history = history[:min(len(history), helmRevisionsRead)]
	revisions, failures := make([]*helm.Revision, len(history)), make([]error, len(history))
	var group sync.WaitGroup
	for i, metadata := range history {
		group.Go(func() { revisions[i], failures[i] = w.helmRevision(ctx, release.Namespace, metadata) })
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return &helm.Release{Owner: release, Revisions: revisions}, nil
}

func (w *writer) helmRevision(ctx context.Context, namespace string, of model.HelmRevision) (*helm.Revision, error) {
	var secret corev1.Secret
	ref := model.Ref{Kind: model.Secret, Namespace: namespace, Name: of.Secret}
	if err := w.client.Do(ctx, w.client.Request(http.MethodGet, ref)).Into(&secret); err != nil {
		return nil, inWords(err)
	}
	return helm.Decode(of, &secret)
}
