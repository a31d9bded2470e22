package kube

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/rolltop/rolltop/model"
)

// A Tunnel is a port-forward to a pod. Nothing listens for it on this machine. It is not safe for concurrent use.
type Tunnel struct {
	connection httpstream.Connection
	dialled    int
}

// Forward opens a tunnel as kubectl does: over WebSockets, or over SPDY where a server or a proxy lacks those.
func (c *Client) Forward(ctx context.Context, pod model.Ref) (*Tunnel, error) {
	if c.ReadOnly() {
		return nil, model.ErrReadOnly
	}
	settings := rest.CopyConfig(c.config.REST)
	settings.UserAgent = c.userAgent
	url := c.Request(http.MethodPost, pod).SubResource("portforward").URL()
	transport, upgrader, spdyErr := spdy.RoundTripperFor(settings)
	webSockets, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, settings)
	if err := errors.Join(spdyErr, err); err != nil {
		return nil, err
	}
	var refusal error // only that of WebSockets says whether a right is lacking
	dialer := portforward.NewFallbackDialerForStreaming(webSockets,
		spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url),
		func(err error) bool {
			if failure, ok := errors.AsType[*httpstream.UpgradeFailureError](err); ok && apierrors.IsForbidden(failure.Cause) {
				refusal = failure.Cause
			}
			return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
		})

	// A dialer takes no context, so a connection that comes too late is closed when it does.
	opened, failed := make(chan httpstream.Connection), make(chan error, 1)
	go func() {
		connection, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
		slog.Info("port-forward", "path", url.Path, "error", err)
		if err != nil {
			failed <- cmp.Or(refusal, err)
			return
		}
		select {
		case opened <- connection:
		case <-ctx.Done():
			connection.Close()
		}
	}()
	select {
	case connection := <-opened:
		return &Tunnel{connection: connection}, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close ends the tunnel and its streams.
func (t *Tunnel) Close() {
	// Close alone waits for ever on a stream that the server has not yet accepted. The idle timeout drops those too.
	t.connection.SetIdleTimeout(time.Millisecond)
	t.connection.Close()
}

// Dial connects to a port of the pod. If ctx ends before the stream is closed, so does the whole tunnel.
func (t *Tunnel) Dial(ctx context.Context, port int32) (io.ReadWriteCloser, error) {
	t.dialled++
	s := &stream{connection: t.connection, spare: context.AfterFunc(ctx, t.Close)}
	for _, kind := range []string{corev1.StreamTypeError, corev1.StreamTypeData} { // the kubelet waits for both
		select {
		case <-t.connection.CloseChan(): // a stream that is created now would never be dropped
			return nil, errors.New("the port-forward has ended")
		default:
		}
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, strconv.Itoa(t.dialled))
		part, err := t.connection.CreateStream(headers)
		if err != nil {
			return nil, err
		}
		s.ReadWriter, s.parts = part, append(s.parts, part)
	}
	go io.Copy(io.Discard, s.parts[0]) //nolint:errcheck // unread, a complaint would hold up the data
	return s, nil
}

type stream struct {
	io.ReadWriter
	connection httpstream.Connection
	parts      []httpstream.Stream
	// spare keeps the end of the context from closing the tunnel.
	spare func() bool
}

func (s *stream) Close() error {
	defer s.spare()
	defer s.connection.RemoveStreams(s.parts...)
	return errors.Join(s.parts[0].Reset(), s.parts[1].Reset())
}
