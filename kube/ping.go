package kube

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
)

// Ping asks for something that every user may read.
func (c *Client) Ping(ctx context.Context) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	request := c.rest.Get().AbsPath(pingPath).SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0)
	result := request.Do(context.WithValue(ctx, hangUpKey{}, hangUp))
	body, _ := result.Raw() // Error has the same failure, with the server's own message
	var server struct{ GitVersion string }
	if json.Unmarshal(body, &server) == nil {
		version, _ := utilversion.ParseGeneric(server.GitVersion) // nil is unknown
		c.serverVersion.Store(version)
	}
	err := result.Error()
	switch {
	case errors.Is(context.Cause(ctx), ErrSilent):
		return ErrSilent
	case apierrors.IsForbidden(err) || apierrors.IsNotFound(err): // a proxy's refusal is still an answer
		return nil
	}
	return err
}

// Connect makes a first request, and explains its failure.
func (c *Client) Connect(ctx context.Context) error {
	var late <-chan time.Time
	if c.config.unattended {
		late = time.After(loginPatience)
	}
	answered := make(chan error, 1)
	go func() { answered <- c.Ping(ctx) }() // a plugin takes no notice of a context
	select {
	case <-ctx.Done():
		return c.Explain(ctx.Err())
	case <-late:
		return c.explainLateLogin()
	case err := <-answered:
		if err != nil {
			return c.Explain(err)
		}
		return nil
	}
}

// Now is the API server's time. It is this machine's until the server has been heard.
func (c *Client) Now() time.Time { return c.transport.now() }

// EverHeard reports whether the server has replied to anything.
func (c *Client) EverHeard() bool { return c.transport.everHeard() }

// Admitted reports whether a reply has been something other than a refusal of the credentials.
func (c *Client) Admitted() bool { return c.transport.admitted.Load() }

// Silence is how long ago the server last sent anything.
func (c *Client) Silence() time.Duration { return c.transport.silence() }

// Disconnect closes every connection, so that the next request makes a new one.
func (c *Client) Disconnect() { c.dialer.CloseAll() }
