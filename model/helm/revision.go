package helm

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/rolltop/rolltop/model"
)

// maxUnpacked bounds a release once it is unzipped. Its Secret holds 1 MiB at most.
const maxUnpacked = 64 << 20

// A Revision is what one revision of a release deploys. It holds credentials, and must never be shown or recorded.
type Revision struct {
	model.HelmRevision
	// Description is Helm's own word on it, such as "Rollback to 3".
	Description string
	// ServerSide says that it was applied by server-side apply, as only Helm 4 does.
	ServerSide bool
	Hooks      []Hook
	// Objects is its manifest, with each object as JSON. Their kinds are as the manifest spells them.
	Objects map[model.Ref]json.RawMessage
}

// A Hook is an object that Helm creates at some events, such as pre-rollback.
type Hook struct {
	Kind, Name string
	Events     []string
}

// Decode unpacks the release in one of Helm's Secrets. Its errors quote nothing of it.
func Decode(metadata model.HelmRevision, secret *corev1.Secret) (*Revision, error) {
	unreadable := fmt.Errorf("Secret %s does not hold a release that rolltop can read", secret.Name)
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	if err != nil {
		return nil, unreadable
	}
	var stored struct {
		Info        struct{ Description string }
		Manifest    string
		Hooks       []Hook
		ApplyMethod string `json:"apply_method"`
	}
	if json.NewDecoder(io.LimitReader(unzipped, maxUnpacked)).Decode(&stored) != nil {
		return nil, unreadable
	}
	objects, err := readManifest(stored.Manifest, secret.Namespace)
	if err != nil {
		return nil, unreadable
	}
	return &Revision{
		HelmRevision: metadata, Description: stored.Info.Description, ServerSide: stored.ApplyMethod == "ssa",
		Hooks: stored.Hooks, Objects: objects,
	}, nil
}

func readManifest(manifest, namespace string) (map[model.Ref]json.RawMessage, error) {
	objects := map[model.Ref]json.RawMessage{}
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest))
	for {
		var object json.RawMessage
		if err := documents.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		var head struct {
			Kind     model.Kind
			Metadata struct{ Name, Namespace string }
		}
		if json.Unmarshal(object, &head) == nil && head.Kind != "" { // a template may render to nothing
			in := cmp.Or(head.Metadata.Namespace, namespace)
			objects[model.Ref{Kind: head.Kind, Namespace: in, Name: head.Metadata.Name}] = object
		}
	}
}

// Template returns a workload's pod template as the chart rendered it, or nil if the revision has none.
func (r *Revision) Template(workload model.Ref) *corev1.PodTemplateSpec {
	var object struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	workload.Kind = model.Kind(workload.Kind.Name())
	if json.Unmarshal(r.Objects[workload], &object) != nil {
		return nil
	}
	return object.Spec.Template
}
