package kube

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

// helmHistory reads only the metadata of a release's Secrets.
func (c *Client) helmHistory(ctx context.Context, release model.Owner) ([]model.HelmRevision, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var secrets []model.Object
	query := model.Query{
		Ref: model.Ref{Kind: model.Secret, Namespace: release.Namespace}, Labels: helm.Selector(release.Name),
	}
	_, err := c.list(ctx, query, func(secret model.Object) { secrets = append(secrets, secret) })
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

// helmRelease is the only place where the data of Helm's Secrets is read. It never enters the store.
func (c *Client) helmRelease(ctx context.Context, release model.Owner) (*helm.Release, error) {
	history, err := c.helmHistory(ctx, release)
	if err != nil {
		return nil, err
	}
	history = history[:min(len(history), helmRevisionsRead)]
	revisions, failures := make([]*helm.Revision, len(history)), make([]error, len(history))
	var group sync.WaitGroup
	for i, metadata := range history {
		group.Go(func() { revisions[i], failures[i] = c.helmRevision(ctx, release, metadata) })
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return &helm.Release{Owner: release, Revisions: revisions}, nil
}

func (c *Client) helmRevision(ctx context.Context, release model.Owner, metadata model.HelmRevision) (*helm.Revision, error) {
	var secret corev1.Secret
	ref := model.Ref{Kind: model.Secret, Namespace: release.Namespace, Name: metadata.Secret}
	if err := c.do(ctx, c.request(http.MethodGet, ref)).Into(&secret); err != nil {
		return nil, inWords(err)
	}
	return helm.Decode(metadata, &secret)
}
