package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/rest"
	clienttransport "k8s.io/client-go/transport"
	"k8s.io/client-go/util/connrotation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store/trim"
)

const defaultRequestTimeout = 20 * time.Second

var codecs = newCodecs()

func newCodecs() serializer.CodecFactory {
	utilruntime.Must(metav1.AddMetaToScheme(kinds.Scheme)) // for replies that hold only metadata
	return serializer.NewCodecFactory(kinds.Scheme)
}

// A Client makes requests to one cluster.
type Client struct {
	config    *Config
	rest      *rest.RESTClient
	transport *transport
	dialer    *connrotation.Dialer
	timeout   time.Duration
	userAgent string
	// serverVersion is nil until a ping has told it.
	serverVersion atomic.Pointer[utilversion.Version]
}

// NewClient prepares a client. One that is read-only cannot send a request that persists anything.
func NewClient(config *Config, version string, readOnly bool) (*Client, error) {
	settings := rest.CopyConfig(config.REST)
	dial := settings.Dial
	if dial == nil {
		dial = (&net.Dialer{KeepAlive: 30 * time.Second}).DialContext
	}
	c := &Client{
		config:    config,
		userAgent: "rolltop/" + version,
		transport: &transport{readOnly: readOnly},
		timeout:   cmp.Or(config.REST.Timeout, defaultRequestTimeout),
		dialer:    connrotation.NewDialer(dial),
	}
	settings.Timeout = 0 // it would cut watches too
	settings.QPS, settings.Burst = 50, 100
	settings.UserAgent = c.userAgent
	settings.Dial = c.dialer.DialContext
	settings.GroupVersion = new(kinds.Of(model.PodKind).Version)
	settings.NegotiatedSerializer = codecs.WithoutConversion()
	settings.ContentType = runtime.ContentTypeJSON
	settings.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	settings.Wrap(func(next http.RoundTripper) http.RoundTripper {
		c.transport.next = &firstConnection{next: next, tried: make(chan struct{})}
		return c.transport
	})
	rereadTokenWhenRefused(settings)
	client, err := rest.RESTClientFor(settings)
	if err != nil {
		return nil, fmt.Errorf("context %q cannot be used: %w.\nMend the kubeconfig, or choose another with --context",
			config.Context, err)
	}
	c.rest = client
	return c, nil
}

// rereadTokenWhenRefused has a token file read again after a 401. By default it is read only once a minute.
func rereadTokenWhenRefused(settings *rest.Config) {
	source := clienttransport.NewCachedFileTokenSource(settings.BearerTokenFile)
	if _, err := source.Token(); err != nil {
		return
	}
	settings.Wrap(clienttransport.ResettableTokenSourceWrapTransport(source))
	settings.BearerToken, settings.BearerTokenFile = "", ""
	settings.ExecProvider = nil // a token has precedence over a plugin
}

// Context is the name of the kubeconfig's context.
func (c *Client) Context() string { return c.config.Context }

// Timeout is how long one request may take.
func (c *Client) Timeout() time.Duration { return c.timeout }

// ReadOnly reports whether the client refuses every request that persists anything.
func (c *Client) ReadOnly() bool { return c.transport.readOnly }

// HasTokenFile reports whether the credentials are in a file, which may be renewed at any moment.
func (c *Client) HasTokenFile() bool { return c.config.REST.BearerTokenFile != "" }

// CanRenew reports whether a plugin or a file may give other credentials than those that were refused.
func (c *Client) CanRenew() bool {
	rest := c.config.REST
	return c.HasTokenFile() || rest.ExecProvider != nil || rest.AuthProvider != nil || rest.CertFile != ""
}

// RequestPath starts a request for a path that is not that of a known kind.
func (c *Client) RequestPath(verb, path string) *rest.Request { return c.rest.Verb(verb).AbsPath(path) }

func apiPath(kind model.Kind) string {
	version := kinds.Of(kind).Version
	if version.Group == "" {
		return "/api/" + version.String()
	}
	return "/apis/" + version.String()
}

// Request starts one for an object or a collection, which is never retried behind the caller's back.
func (c *Client) Request(verb string, ref model.Ref) *rest.Request {
	request := c.rest.Verb(verb).AbsPath(apiPath(ref.Kind)).MaxRetries(0).
		NamespaceIfScoped(ref.Namespace, ref.Namespace != "").Resource(kinds.Of(ref.Kind).Resource)
	if ref.Name != "" {
		request = request.Name(ref.Name)
	}
	return request
}

// Collection selects by name and labels without naming one object, as a list or watch must. Of Secrets and
// ConfigMaps, only one that is named can come with its data.
func (c *Client) Collection(query model.Query, options metav1.ListOptions) *rest.Request {
	options.LabelSelector = query.Labels
	if query.Name != "" {
		options.FieldSelector = "metadata.name=" + query.Name
	} else if query.Kind == model.EventKind && query.UID != "" {
		options.FieldSelector = "involvedObject.uid=" + string(query.UID)
	}
	request := c.Request(http.MethodGet, model.Ref{Kind: query.Kind, Namespace: query.Namespace}).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
	holdsData := query.Kind == model.Secret || query.Kind == model.ConfigMap
	if holdsData && (query.Name == "" || query.MetadataOnly) {
		form := "PartialObjectMetadataList"
		if options.Watch {
			form = "PartialObjectMetadata"
		}
		request.SetHeader("Accept", runtime.ContentTypeJSON+";as="+form+";g=meta.k8s.io;v=v1")
	}
	return request
}

// Serves is false if the cluster says that it does not have a kind. Every user may ask, so this tells a kind that is
// forbidden from one that would not be there anyway.
func (c *Client) Serves(ctx context.Context, kind model.Kind) bool {
	body, err := c.JSON(ctx, c.rest.Get().AbsPath(apiPath(kind)).MaxRetries(0))
	var served metav1.APIResourceList
	if err != nil || json.Unmarshal(body, &served) != nil {
		return !apierrors.IsNotFound(err)
	}
	return slices.ContainsFunc(served.APIResources, func(resource metav1.APIResource) bool {
		return resource.Name == kinds.Of(kind).Resource
	})
}

// Do sends a request, and waits no longer than Timeout.
func (c *Client) Do(ctx context.Context, request *rest.Request) rest.Result {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return request.Do(ctx)
}

// JSON reads a reply as the server wrote it.
func (c *Client) JSON(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := c.Do(ctx, request.SetHeader("Accept", runtime.ContentTypeJSON))
	body, _ := result.Raw() // Error has the same failure, with the server's own message
	return body, result.Error()
}

// get reads one object, trimmed.
func (c *Client) get(ctx context.Context, ref model.Ref) (model.Object, error) {
	object, err := kinds.NewObject(ref.Kind)
	if err != nil {
		return nil, err
	}
	if err := c.Do(ctx, c.Request(http.MethodGet, ref)).Into(object); err != nil {
		return nil, err
	}
	trim.Object(object)
	return object, nil
}
