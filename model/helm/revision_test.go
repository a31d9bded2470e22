package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

var web = model.Ref{Kind: model.Deployment, Namespace: "shop", Name: "web"}

func secretOf(manifest, description string) *corev1.Secret {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_ = json.NewEncoder(zipper).Encode(struct {
		Manifest string
		Info     map[string]string
	}{manifest, map[string]string{"description": description}})
	zipper.Close()
	secret := &corev1.Secret{Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, zipped.Bytes())}}
	secret.Namespace = web.Namespace
	return secret
}

// releaseOf takes revisions oldest first, each as "STATUS; CONTAINER; DESCRIPTION".
func releaseOf(t *testing.T, revisions ...string) *Release {
	t.Helper()
	release := &Release{}
	for i, revision := range revisions {
		parts := strings.Split(revision+"; ", "; ")
		manifest := fmt.Sprintf("---\n# empty\n---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"+
			"spec: {template: {spec: {containers: [{name: app, %s}]}}}", parts[1])
		metadata := model.HelmRevision{Number: i + 1, Status: model.HelmStatus(parts[0])}
		decoded, err := Decode(metadata, secretOf(manifest, parts[2]))
		if err != nil {
			t.Fatal(err)
		}
		release.Revisions = slices.Insert(release.Revisions, 0, decoded)
	}
	return release
}

// live is a revision's template as the API server keeps it, with its defaults.
func live(r *Release, number int) *corev1.PodTemplateSpec {
	template := r.Revisions[len(r.Revisions)-number].Template(web)
	template.Spec.DNSPolicy = corev1.DNSClusterFirst
	template.Spec.Containers[0].ImagePullPolicy = corev1.PullIfNotPresent
	return template
}

func TestATemplateMatchesTheFullestRevisionThatItHolds(t *testing.T) {
	release := releaseOf(t,
		"superseded; image: v1", "superseded; image: v1, env: [{name: A, value: b}]", "superseded; image: v1",
		"failed; image: v1", "deployed; image: v2, resources: {limits: {cpu: 0.5}}")
	for template, want := range map[int]int{1: 3, 2: 2, 5: 5} {
		if got := release.Matching(web, live(release, template)); got == nil || got.Number != want {
			t.Errorf("the template of revision %d does not match revision %d", template, want)
		}
	}
	byHand := live(release, 1)
	byHand.Spec.Containers[0].Image = "v9"
	if got := release.Matching(web, byHand); got != nil {
		t.Errorf("a template that Helm never had matches revision %d", got.Number)
	}
}

func TestADamagedReleaseIsRefusedWithoutQuotingIt(t *testing.T) {
	cut := secretOf(strings.Repeat("password: opensesame\n", 100), "")
	cut.Data["release"] = cut.Data["release"][:40]
	for _, secret := range []*corev1.Secret{{}, cut, secretOf("password: [opensesame", "")} {
		if _, err := Decode(model.HelmRevision{}, secret); err == nil || strings.Contains(err.Error(), "opensesame") {
			t.Errorf("the error is %v", err)
		}
	}
}
