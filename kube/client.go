package kube

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store"
)

const defaultRequestTimeout = 20 * time.Second

var codecs = serializer.NewCodecFactory(kinds.Scheme)

// A Client makes requests to one cluster.
type Client struct {
	config    *Config
	rest      *rest.RESTClient
	transport *transport
	dialer    *connrotation.Dialer
	timeout   time.Duration
	// serverVersion is nil until a ping has told it.
	serverVersion atomic.Pointer[utilversion.Version]
}

// NewClient prepares a client. One that is read-only cannot send a request that persists anything.
func NewClient(config *Config, version string, readOnly bool) (*Client, error) {
	c := &Client{
		config: config, transport: &transport{readOnly: readOnly}, timeout: cmp.Or(config.rest.Timeout, defaultRequestTimeout),
		dialer: connrotation.NewDialer((&net.Dialer{KeepAlive: 30 * time.Second}).DialContext),
	}
	settings := rest.CopyConfig(config.rest)
	settings.Timeout = 0 // it would cut watches too
	settings.QPS, settings.Burst, settings.UserAgent, settings.Dial = 50, 100, "rolltop/"+version, c.dialer.DialContext
	settings.GroupVersion, settings.NegotiatedSerializer = new(kinds.Of(model.PodKind).Version), codecs.WithoutConversion()
	settings.ContentType, settings.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON
	settings.Wrap(func(next http.RoundTripper) http.RoundTripper {
		c.transport.next = next
		return c.transport
	})
	var err error
	if c.rest, err = rest.RESTClientFor(settings); err != nil {
		return nil, fmt.Errorf("context %q cannot be used: %w.\nMend the kubeconfig, or choose another with --context", config.Context, err)
	}
	return c, nil
}

// request starts one that is never retried behind the caller's back.
func (c *Client) request(verb string, ref model.Ref) *rest.Request {
	root := "/apis/"
	if kinds.Of(ref.Kind).Version.Group == "" {
		root = "/api/"
	}
	request := c.rest.Verb(verb).AbsPath(root+kinds.Of(ref.Kind).Version.String()).MaxRetries(0).
		NamespaceIfScoped(ref.Namespace, ref.Namespace != "").Resource(kinds.Of(ref.Kind).Resource)
	if ref.Name != "" {
		request = request.Name(ref.Name)
	}
	return request
}

// collection selects by name and labels without naming one object, as a list or watch must.
func (c *Client) collection(query model.Query, options metav1.ListOptions) *rest.Request {
	options.LabelSelector = query.Labels
	if query.Name != "" {
		options.FieldSelector = "metadata.name=" + query.Name
	}
	return c.request(http.MethodGet, model.Ref{Kind: query.Kind, Namespace: query.Namespace}).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func (c *Client) do(ctx context.Context, request *rest.Request) rest.Result {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return request.Do(ctx)
}

// json reads a reply as the server wrote it.
func (c *Client) json(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := c.do(ctx, request.SetHeader("Accept", runtime.ContentTypeJSON))
	body, _ := result.Raw() // Error has the same failure, with the server's own message
	return body, result.Error()
}

// get reads one object, trimmed.
func (c *Client) get(ctx context.Context, ref model.Ref) (model.Object, error) {
	object, err := kinds.NewObject(ref.Kind)
	if err != nil {
		return nil, err
	}
	if err := c.do(ctx, c.request(http.MethodGet, ref)).Into(object); err != nil {
		return nil, err
	}
	store.Trim(object)
	return object, nil
}
