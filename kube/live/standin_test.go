package live

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	klog.SetSlogLogger(slog.Default())
	os.Exit(m.Run())
}

// A standIn serves gets, lists and watches of the objects that a test puts in it, for faults of the wire. It has no
// controller. Its connections are in memory, so that it runs on the clock of testing/synctest.
type standIn struct {
	t           *testing.T
	connections chan net.Conn

	mu sync.Mutex
	// history has every change. An object's resource version is its place in it, from 1.
	history  []standInChange
	changed  chan struct{}
	hungUp   chan struct{}
	requests []string
	fault    fault
	down     bool
}

type standInChange struct {
	what   watch.EventType
	object model.Object
}

// A fault sees each request first, and reports whether it has dealt with it.
type fault func(w http.ResponseWriter, r *http.Request) (handled bool)

// withStandIn runs a test in which time passes only while everything waits.
func withStandIn(t *testing.T, test func(t *testing.T, server *standIn)) {
	synctest.Test(t, func(t *testing.T) {
		s := &standIn{
			t: t, connections: make(chan net.Conn), changed: make(chan struct{}), hungUp: make(chan struct{}),
		}
		server := &http.Server{Handler: s}
		go server.Serve(s) //nolint:errcheck // it ends with the test
		t.Cleanup(func() {
			server.Close()
			time.Sleep(time.Minute) // for whatever is in a pause
		})
		test(t, s)
	})
}

func (s *standIn) Accept() (net.Conn, error) {
	select {
	case connection := <-s.connections:
		return connection, nil
	case <-s.t.Context().Done():
		return nil, net.ErrClosed
	}
}

func (*standIn) Close() error { return nil }

func (*standIn) Addr() net.Addr { return &net.UnixAddr{Name: "stand-in"} }

func (s *standIn) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	s.mu.Lock()
	down := s.down
	s.mu.Unlock()
	if down {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	near, far := net.Pipe()
	select {
	case s.connections <- far:
		return near, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.t.Context().Done():
		return nil, net.ErrClosed
	}
}

func (s *standIn) config() *kube.Config {
	return &kube.Config{Context: "test", Namespace: "shop", REST: &rest.Config{Host: "http://stand-in.test", Dial: s.dial}}
}

func (s *standIn) client() *kube.Client { return s.clientWith(s.config()) }

func (s *standIn) clientWith(config *kube.Config) *kube.Client {
	client, err := kube.NewClient(config, "test", false)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(client.Disconnect)
	return client
}

// put adds or replaces objects. One without a UID gets its kind and name as that.
func (s *standIn) put(objects ...model.Object) {
	for _, object := range objects {
		s.note(watch.Modified, object)
	}
}

func (s *standIn) remove(object model.Object) { s.note(watch.Deleted, object) }

func (s *standIn) note(what watch.EventType, original model.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := original.DeepCopyObject().(model.Object)
	kind := kinds.OfObject(object)
	object.GetObjectKind().SetGroupVersionKind(kinds.Of(kind).Version.WithKind(kind.Name()))
	object.SetResourceVersion(strconv.Itoa(len(s.history) + 1))
	if object.GetUID() == "" {
		object.SetUID(types.UID(kind.Lower() + "-" + object.GetName()))
	}
	s.history = append(s.history, standInChange{what, object})
	close(s.changed)
	s.changed = make(chan struct{})
}

// setFault replaces the fault. nil is none. Watches that are open stay so, until endWatches.
func (s *standIn) setFault(f fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = f
}

// endWatches ends them cleanly, as a server does every few minutes.
func (s *standIn) endWatches() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.hungUp)
	s.hungUp = make(chan struct{})
}

// refuseConnections says whether new connections fail.
func (s *standIn) refuseConnections(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// count says how many requests so far were of a kind, as nameOf words it.
func (s *standIn) count(request string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seen := range s.requests {
		if seen == request {
			n++
		}
	}
	return n
}

// nameOf words a request as "list pods", "watch pods", "get web", "patch web" or "get version".
func nameOf(r *http.Request) string {
	verb := strings.ToLower(r.Method)
	if r.URL.Query().Has("watch") {
		verb = "watch"
	} else if r.URL.Query().Has("limit") {
		verb = "list"
	}
	return verb + " " + path.Base(r.URL.Path)
}

// failing is a fault that answers the named requests with a status code.
func failing(code int, requests ...string) fault {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !slices.Contains(requests, nameOf(r)) {
			return false
		}
		refuse(w, code)
		return true
	}
}

// hanging is a fault that never answers the named requests.
func hanging(requests ...string) fault {
	return func(_ http.ResponseWriter, r *http.Request) bool {
		if !slices.Contains(requests, nameOf(r)) {
			return false
		}
		<-r.Context().Done()
		return true
	}
}

func refuse(w http.ResponseWriter, code int) {
	status := apierrors.NewGenericServerResponse(code, "get", schema.GroupResource{}, "", "", 0, false).ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, nameOf(r))
	fault := s.fault
	s.mu.Unlock()
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	if fault == nil || !fault(w, r) {
		s.serve(w, r)
	}
}

// serve answers as a server with no fault would.
func (s *standIn) serve(w http.ResponseWriter, r *http.Request) {
	switch verb, _, _ := strings.Cut(nameOf(r), " "); {
	case r.URL.Path == "/version":
		fmt.Fprint(w, `{"gitVersion": "v1.34.3"}`)
	case verb == "watch":
		s.serveWatch(w, r)
	case verb == "list":
		s.serveList(w, r)
	default:
		objects, _ := s.present(func(object model.Object) bool {
			return strings.HasSuffix(r.URL.Path, "/"+resourceOf(object)+"/"+object.GetName())
		})
		if len(objects) == 0 || verb != "get" {
			refuse(w, http.StatusNotFound)
			return
		}
		_ = json.NewEncoder(w).Encode(objects[0])
	}
}

func resourceOf(object model.Object) string { return kinds.Of(kinds.OfObject(object)).Resource }

func selects(r *http.Request, object model.Object) bool {
	selector, _ := labels.Parse(r.URL.Query().Get("labelSelector"))
	name, named := strings.CutPrefix(r.URL.Query().Get("fieldSelector"), "metadata.name=")
	_, namespace, namespaced := strings.Cut(path.Dir(r.URL.Path), "/namespaces/")
	return resourceOf(object) == path.Base(r.URL.Path) && selector.Matches(labels.Set(object.GetLabels())) &&
		(!named || name == object.GetName()) && (!namespaced || namespace == object.GetNamespace())
}

// present returns the objects that exist, oldest first, and the version of that picture.
func (s *standIn) present(wanted func(model.Object) bool) (objects []model.Object, version int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	newest := map[types.UID]int{}
	for i, change := range s.history {
		newest[change.object.GetUID()] = i
	}
	for i, change := range s.history {
		if newest[change.object.GetUID()] == i && change.what != watch.Deleted && wanted(change.object) {
			objects = append(objects, change.object)
		}
	}
	return objects, len(s.history)
}

func wantsMetadata(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")
}

func asAsked(r *http.Request, object model.Object) model.Object {
	if !wantsMetadata(r) {
		return object
	}
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadata"},
		ObjectMeta: *object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta),
	}
}

func listType(r *http.Request) (listType metav1.TypeMeta) {
	if wantsMetadata(r) {
		return metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadataList"}
	}
	for name := range kinds.Scheme.AllKnownTypes() {
		kind := kinds.OfOwner(metav1.OwnerReference{APIVersion: name.GroupVersion().String(), Kind: name.Kind})
		if kind.Resource == path.Base(r.URL.Path) {
			listType = metav1.TypeMeta{APIVersion: kind.Version.String(), Kind: name.Kind + "List"}
		}
	}
	return listType
}

func (s *standIn) serveList(w http.ResponseWriter, r *http.Request) {
	objects, version := s.present(func(object model.Object) bool { return selects(r, object) })
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	from, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	page := model.CustomList[model.Object]{TypeMeta: listType(r)}
	page.ResourceVersion = strconv.Itoa(version)
	if from+limit < len(objects) {
		page.Continue = strconv.Itoa(from + limit)
	}
	for _, object := range objects[min(from, len(objects)):min(from+limit, len(objects))] {
		page.Items = append(page.Items, asAsked(r, object))
	}
	_ = json.NewEncoder(w).Encode(page)
}

func (s *standIn) serveWatch(w http.ResponseWriter, r *http.Request) {
	sent, _ := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	s.mu.Lock()
	hungUp := s.hungUp
	s.mu.Unlock()
	for {
		s.mu.Lock()
		news, changed := s.history[sent:], s.changed
		s.mu.Unlock()
		sent += len(news)
		for _, change := range news {
			if selects(r, change.object) {
				event := metav1.WatchEvent{Type: string(change.what)}
				event.Object.Raw, _ = json.Marshal(asAsked(r, change.object))
				_ = json.NewEncoder(w).Encode(event)
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-changed:
		case <-hungUp:
			return
		case <-r.Context().Done():
			return
		}
	}
}
