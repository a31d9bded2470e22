package kube

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// IsServerReply reports whether an error is the API server's own answer.
func IsServerReply(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status)
}

// IsCredentialTrouble reports whether credentials were refused, or could not be got.
func IsCredentialTrouble(err error) bool {
	return apierrors.IsUnauthorized(err) || strings.Contains(err.Error(), "getting credentials") ||
		strings.Contains(err.Error(), "remote error: tls: expired certificate")
}

// Explain gives the cause of a failed connection on one line, and the next step on another.
func (c *Client) Explain(err error) error {
	server, context := c.config.REST.Host, c.config.Context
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
	case errors.Is(err, ErrNoLogin):
		return c.explainLateLogin()
	case apierrors.IsUnauthorized(err) || strings.Contains(err.Error(), "tls: expired certificate"):
		cause = "your credentials have expired or are not valid for context " + context
		step = "Log in again."
	case IsCredentialTrouble(err):
		cause = fmt.Sprintf("the credential plugin %s of context %s failed", c.config.plugin(), context)
		step = "Run it by hand to see why, or log in again."
		if strings.Contains(err.Error(), "not found") {
			step = "It is not installed, or not on PATH."
		}
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = fmt.Sprintf("connection refused by %s (context %s)", server, context)
		step = "Check that the cluster is up, and your tunnel or VPN if you use one."
	case errors.Is(err, ErrSilent):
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
	case IsServerReply(err):
		cause = fmt.Sprintf("the API server at %s fails: %v", server, err)
		step = "Try again; it may be restarting."
	default:
		cause = fmt.Sprintf("cannot reach %s (context %s): %v", server, context, err)
		step = "Check the address and the network."
	}
	return errors.New(cause + ".\n" + step)
}
