//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// A standIn makes the crowd look many times its size. It repeats the crowd's objects in whole lists, under other names
// and UIDs, and passes every other request on to the lab.
type standIn struct {
	copies int
	lab    *http.Client
	host   string
	proxy  http.Handler

	// pages are kept, so that only a first run pays for making them.
	pages sync.Map
}

var repeatedResources = []string{"deployments", "replicasets", "pods", "services", "jobs"}

// startStandIn returns a server that needs no credentials.
func startStandIn(copies int) *httptest.Server {
	config := labConfig()
	s := &standIn{copies: copies, lab: must(rest.HTTPClientFor(config)), host: config.Host}
	lab := must(url.Parse(config.Host))
	s.proxy = &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(lab) },
		Transport: s.lab.Transport, FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	return httptest.NewServer(s)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	isWholeList := !query.Has("watch") && !query.Has("labelSelector") && !query.Has("fieldSelector")
	if !isWholeList || !slices.Contains(repeatedResources, path.Base(r.URL.Path)) {
		s.proxy.ServeHTTP(w, r)
		return
	}
	limit := must(strconv.Atoi(query.Get("limit")))
	pages, _ := s.pages.LoadOrStore(fmt.Sprint(r.URL.Path, limit), sync.OnceValue(func() [][]byte {
		return s.makePages(r.URL.Path, limit)
	}))
	number, _ := strconv.Atoi(query.Get("continue")) // the first page has none
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	w.Header().Set("Content-Encoding", "gzip")
	_, _ = w.Write(pages.(func() [][]byte)()[number]) // the client may have gone
}

// The protobuf tags of any list's fields, and what comes before one on the wire.
const (
	listMetadata, listItem = 0x0a, 0x12
	protobufPrefix         = "k8s\x00"
)

func (s *standIn) makePages(listPath string, limit int) (pages [][]byte) {
	envelope, position, items := s.readList(listPath)
	var body []byte
	count := 0
	finishPage := func(next string) {
		position.Continue = next
		envelope.Raw = append(appendField(nil, listMetadata, must(position.Marshal())), body...)
		pages, body, count = append(pages, compress(must(envelope.Marshal()))), body[:0], 0
	}
	for number := s.copies - 1; number >= 0; number-- {
		for _, item := range items {
			// Whatever is not of the crowd comes once, and last, so that it is the hardest to find.
			if number > 0 && !bytes.Contains(item, crowdPrefix) {
				continue
			}
			if count == limit {
				finishPage(strconv.Itoa(len(pages) + 1))
			}
			body, count = appendField(body, listItem, renamed(item, number)), count+1
		}
	}
	finishPage("")
	return pages
}

func (s *standIn) readList(listPath string) (envelope runtime.Unknown, position metav1.ListMeta, items [][]byte) {
	request := must(http.NewRequest(http.MethodGet, s.host+listPath, nil))
	request.Header.Set("Accept", runtime.ContentTypeProtobuf)
	response, err := s.lab.Do(request)
	check(err)
	defer response.Body.Close()
	var reply bytes.Buffer
	must(reply.ReadFrom(response.Body))
	check(envelope.Unmarshal(bytes.TrimPrefix(reply.Bytes(), []byte(protobufPrefix))))
	for rest := envelope.Raw; len(rest) > 0; {
		tag := rest[0]
		size, sizeLength := binary.Uvarint(rest[1:])
		value := rest[1+sizeLength:][:size]
		rest = rest[1+sizeLength+len(value):]
		if tag == listMetadata {
			check(position.Unmarshal(value))
		} else {
			items = append(items, value)
		}
	}
	return envelope, position, items
}

func appendField(to []byte, tag byte, value []byte) []byte {
	return append(binary.AppendUvarint(append(to, tag), uint64(len(value))), value...)
}

var (
	crowdPrefix = []byte("svc-")
	uidMiddle   = regexp.MustCompile(`-[0-9a-f]{4}-4[0-9a-f]{3}-`)
)

// renamed keeps every string's length, so that the encoding stays valid.
func renamed(item []byte, number int) []byte {
	if number == 0 {
		return item
	}
	item = bytes.ReplaceAll(item, crowdPrefix, fmt.Appendf(nil, "%03x-", number))
	return uidMiddle.ReplaceAllLiteral(item, fmt.Appendf(nil, "-%04x-0000-", number))
}

// compress works as hard as the API server does.
func compress(message []byte) []byte {
	var compressed bytes.Buffer
	writer := must(gzip.NewWriterLevel(&compressed, gzip.BestSpeed))
	must(writer.Write([]byte(protobufPrefix)))
	must(writer.Write(message))
	check(writer.Close())
	return compressed.Bytes()
}
