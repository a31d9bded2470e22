package kube

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func isServerReply(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status)
}

func isCredentialTrouble(err error) bool {
	return apierrors.IsUnauthorized(err) || strings.Contains(err.Error(), "getting credentials") ||
		strings.Contains(err.Error(), "remote error: tls: expired certificate")
}

// explain gives the cause of a failed connection on one line, and the next step on another.
func (c *Client) explain(err error) error {
	server, context := c.config.rest.Host, c.config.Context
	if address, parseErr := url.Parse(server); parseErr == nil {
		server = address.Redacted()
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	var cause, step string
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, noSuchHost := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, errNoLogin):
		return c.explainLateLogin()
	case apierrors.IsUnauthorized(err) || strings.Contains(err.Error(), "tls: expired certificate"):
		cause = "your credentials have expired or are not valid for context " + context
		step = "Log in again."
	case isCredentialTrouble(err):
		cause = fmt.Sprintf("the credential plugin %s of context %s failed", c.config.plugin(), context)
		step = "Run it by hand to see why, or log in again."
		if strings.Contains(err.Error(), "not found") {
			step = "It is not installed, or not on PATH."
		}
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = fmt.Sprintf("connection refused by %s (context %s)", server, context)
		step = "Check that the cluster is up, and your tunnel or VPN if you use one."
	case errors.Is(err, errSilent):
		cause = fmt.Sprintf("no answer from %s (context %s)", server, context)
		step = "Check the network, and your tunnel or VPN if you use one."
	case unknownAuthority:
		cause = fmt.Sprintf("the certificate of %s is not trusted: it is signed by an unknown authority", server)
		step = "Fetch the cluster's kubeconfig again, or pass its CA with --certificate-authority."
	case unverified:
		cause = fmt.Sprintf("the certificate of %s is not trusted: %v", server, err)
		step = "Check the server's address, --tls-server-name and this machine's clock."
	case noSuchHost:
		cause = fmt.Sprintf("the name in %s cannot be resolved (context %s)", server, context)
		step = "Check the address, and your DNS or VPN."
	case apierrors.IsTooManyRequests(err):
		cause, step = "the API server is overloaded (429)", "rolltop is backing off."
	case isServerReply(err):
		cause = fmt.Sprintf("the API server at %s fails: %v", server, err)
		step = "Try again; it may be restarting."
	default:
		cause = fmt.Sprintf("cannot reach %s (context %s): %v", server, context, err)
		step = "Check the address and the network."
	}
	return errors.New(cause + ".\n" + step)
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
		return c.explain(ctx.Err())
	case <-late:
		return c.explainLateLogin()
	case err := <-answered:
		if err != nil {
			return c.explain(err)
		}
		return nil
	}
}
