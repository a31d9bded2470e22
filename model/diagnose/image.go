package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

const (
	registryGrace = 45 * time.Second
	pullGrace     = 10 * time.Minute
)

type pullFailure struct {
	id                  model.CauseID
	signs               []string
	brief, meaning, fix string
	grace               time.Duration
}

// The order matters: a platform error also ends in "not found", and a failed token request wraps a network error.
var pullFailures = []pullFailure{
	{id: "image-invalid", signs: []string{"invalid reference format", "couldn't parse image", "invalidimagename"},
		brief: "is not a valid name", meaning: "that is not a valid image name", fix: "Correct the image name."},
	{id: "image-never-pulled", signs: []string{"pull policy of never"},
		brief: "is not on the node", meaning: "it is not on the node, and imagePullPolicy is Never", fix: "Load it onto the node, or change imagePullPolicy."},
	{id: "image-wrong-platform", signs: []string{"no match for platform", "no image found in manifest list", "no image found in image index", "no matching manifest"},
		brief: "is for another platform", meaning: "it is not built for the node's platform (CPU architecture)", fix: "Build it for the node's architecture."},
	{id: "image-rate-limited", signs: []string{"too many requests", "toomanyrequests", "qps exceeded"}, grace: registryGrace,
		brief: "is rate-limited", meaning: "pulls are being rate-limited", fix: "Pull with credentials, or from a mirror."},
	{id: "registry-unreachable", grace: registryGrace,
		signs: []string{"no such host", "i/o timeout", "connection refused", "dial tcp", "x509:", "http response to https", "unreachable", "handshake timeout", "connection reset", "service unavailable", "bad gateway"},
		brief: "is unreachable", meaning: "the node cannot reach its registry", fix: "Check the registry's name, and the node's way to it."},
	{id: "image-unauthorized", signs: []string{"access denied", "authoriz", "authentication required", "403 forbidden", "resource is denied", "invalid username", "anonymous token", "basic auth credentials"},
		brief: "needs credentials", meaning: "the registry wants credentials, or has no such repository", fix: "Give the pod a pull secret that works for that registry."},
	{id: "image-not-found", signs: []string{"not found", "manifest unknown"},
		brief: "not found", meaning: "it was not found in the registry", fix: "Push that tag, or correct it."},
}

var pullReasons = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed"}

func imageFails(f *facts, pod *model.Pod) *finding {
	i := slices.IndexFunc(pod.Containers, func(c model.Container) bool { return slices.Contains(pullReasons, c.Waiting()) })
	if i < 0 {
		return nil
	}
	c := &pod.Containers[i]
	message := c.State.Waiting.Message
	if c.Waiting() == "ImagePullBackOff" && !strings.Contains(message, "ErrImagePull") { // older kubelets leave the error out
		if e := f.newest(pod.UID, saying(c, "Failed to pull image")); e != nil {
			message = e.Message
		}
	}
	failure := classifyPull(c.Waiting()+" "+message, c.Image)
	x := &finding{
		id: failure.id, brief: "image " + c.Image[strings.LastIndex(c.Image, "/")+1:] + " " + failure.brief, fix: failure.fix,
		since: turnCame(pod, c), grace: failure.grace, container: c, topics: []string{"image"},
		summary: fmt.Sprintf("Image %s of %s cannot be pulled: %s", c.Image, c, failure.meaning),
	}
	x.cite("status of "+c.String(), message)
	switch failure.id {
	case "registry-unreachable", "image-pull-failed":
		// What follows the last quoted name or URL is the error itself.
		x.add("It says: %s.", quote(strings.TrimLeft(message[strings.LastIndex(message, `": `)+1:], ": ")))
	case "image-unauthorized":
		f.describePullSecrets(x, pod)
	}
	return x
}

func classifyPull(message, image string) pullFailure {
	// An image's own name must not pass for a symptom.
	message = strings.ReplaceAll(message, image, "")
	for word := range strings.FieldsSeq(message) {
		if strings.Contains(word, "://") {
			message = strings.Replace(message, word, "", 1)
		}
	}
	for _, failure := range pullFailures {
		if containsAny(message, failure.signs...) {
			return failure
		}
	}
	return pullFailure{id: "image-pull-failed", brief: "cannot be pulled", meaning: "the runtime fails", grace: registryGrace}
}

func (f *facts) describePullSecrets(x *finding, pod *model.Pod) {
	var names []string
	for _, secret := range pod.Full.Spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	if len(names) == 0 {
		x.add("The pod has no imagePullSecrets.")
	} else if e := f.newest(pod.UID, because("FailedToRetrieveImagePullSecret")); e != nil {
		missing := slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(e.Message, name) })
		x.add("Its pull secret %s does not exist.", text.List(missing, 3))
		x.citeEvent(e)
	} else {
		x.add("Its pull secret %s does not let it in.", text.List(names, 3))
	}
}

// lastClauses returns the end of a chain of wrapped errors, which is where the cause is.
func lastClauses(message string, n int) string {
	clauses := strings.Split(message, ": ")
	return strings.Join(clauses[max(0, len(clauses)-n):], ": ")
}

func imagePulling(f *facts, pod *model.Pod) *finding {
	e := f.setback(pod, "Pulling")
	if e == nil {
		return nil
	}
	return &finding{
		id: "image-pulling", brief: "pulling its image", since: e.Last, grace: pullGrace, quiet: f.age(e.Last) < unremarkable, topics: []string{"image"},
		summary: fmt.Sprintf("Node %s has been pulling image %s for %s", pod.Node, pod.Suspect().Image, text.Age(f.age(e.Last))),
		fix:     "Check the node's link to the registry, and its disk.",
	}
}
