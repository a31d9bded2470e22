// Package images finds images that cannot be pulled, or are slow to.
package images

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/setup"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

// registryGrace is for a registry that may be back in a moment.
const registryGrace = 45 * time.Second

var (
	causeImageInvalid = diagnose.Declare(diagnose.Cause{
		ID: "image-invalid", Stage: diagnose.Starting, Topics: []string{"image"},
		Meaning: "The image's name is not valid.",
		Fix:     "Correct the image name.",
	})
	causeImageNeverPulled = diagnose.Declare(diagnose.Cause{
		ID: "image-never-pulled", Stage: diagnose.Starting, Topics: []string{"image"},
		Meaning: "The image is not on the node, and `imagePullPolicy` is `Never`.",
		Fix:     "Load it onto the node, or change imagePullPolicy.",
	})
	causeImageWrongPlatform = diagnose.Declare(diagnose.Cause{
		ID: "image-wrong-platform", Stage: diagnose.Starting, Topics: []string{"image"},
		Meaning: "The image is built for another CPU.",
		Fix:     "Build it for the node's architecture.",
	})
	causeImageRateLimited = diagnose.Declare(diagnose.Cause{
		ID: "image-rate-limited", Stage: diagnose.Starting, Grace: registryGrace, Topics: []string{"image"},
		GraceFrom: "the first failure",
		Meaning:   "The registry or the kubelet limits pulls.",
		Fix:       "Pull with credentials, or from a mirror.",
	})
	causeRegistryUnreachable = diagnose.Declare(diagnose.Cause{
		ID: "registry-unreachable", Stage: diagnose.Starting, Grace: registryGrace, Topics: []string{"image"},
		GraceFrom: "the first failure",
		Meaning:   "The node cannot reach the registry, because of DNS, the network or TLS, or the registry has an error.",
		Fix:       "Check the registry's name, and the node's way to it.",
	})
	causeImageUnauthorized = diagnose.Declare(diagnose.Cause{
		ID: "image-unauthorized", Stage: diagnose.Starting, Topics: []string{"image"},
		Meaning: "The registry wants credentials, or has no such repository.",
		Fix:     "Give the pod a pull secret that works for that registry.",
	})
	causeImageNotFound = diagnose.Declare(diagnose.Cause{
		ID: "image-not-found", Stage: diagnose.Starting, Topics: []string{"image"},
		Meaning: "The registry has no such tag.",
		Fix:     "Push that tag, or correct it.",
	})
	causeImagePullFailed = diagnose.Declare(diagnose.Cause{
		ID: "image-pull-failed", Stage: diagnose.Starting, Grace: registryGrace, Topics: []string{"image"},
		GraceFrom: "the first failure",
		Meaning:   "The pull fails for another reason, which is quoted.",
	})
	causeImagePulling = diagnose.Declare(diagnose.Cause{
		ID: "image-pulling", Stage: diagnose.Starting, Grace: setup.PullGrace, Topics: []string{"image"},
		Meaning: "A pull is taking long.",
		Fix:     "Check the node's link to the registry, and its disk.",
	})
)

// A node that has been given many pods at once has to work through them.
var pullIsQueued = causeImageRateLimited.Variant(3*time.Minute, "for the kubelet's own limit")

var pullFaults = map[messages.PullFault]struct {
	cause         *diagnose.Cause
	brief, reason string
}{
	messages.InvalidImageName: {causeImageInvalid, "is not a valid name", "that is not a valid image name"},
	messages.NeverPulled: {
		causeImageNeverPulled, "is not on the node", "it is not on the node, and imagePullPolicy is Never",
	},
	messages.WrongPlatform: {
		causeImageWrongPlatform, "is for another platform",
		"it is not built for the node's platform (CPU architecture)",
	},
	messages.RateLimited:         {causeImageRateLimited, "is rate-limited", "pulls are being rate-limited"},
	messages.RegistryUnreachable: {causeRegistryUnreachable, "is unreachable", "the node cannot reach its registry"},
	messages.RegistryFails:       {causeRegistryUnreachable, "is not being served", "its registry fails"},
	messages.KubeletBusy: {causeImageRateLimited, "waits its turn",
		"the kubelet limits how many pulls it starts"},
	messages.DiskFull: {causeImagePullFailed, "does not fit the node", "the node's disk is full"},
	messages.Unauthorized: {
		causeImageUnauthorized, "needs credentials", "the registry wants credentials, or has no such repository",
	},
	messages.ImageNotFound: {causeImageNotFound, "not found", "it was not found in the registry"},
	messages.PullFailed:    {causeImagePullFailed, "cannot be pulled", "the runtime fails"},
}

// PullFails finds a container whose image cannot be pulled.
func PullFails(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	c := pod.Container(func(c *model.Container) bool { return messages.IsPullReason(c.Waiting()) })
	if c == nil {
		return nil
	}
	failures, message := pass.EventsOf(pod.UID, diagnose.Saying(c, messages.IsPullError)), c.State.Waiting.Message
	if x := pullGoesOn(pass, pod, c, failures); x != nil {
		return x.In(c)
	}
	if messages.OmitsPullError(c.Waiting(), message) && len(failures) > 0 {
		message = model.LatestEvent(failures).Message
	}
	image, user := pulledImage(pod, c, message)
	failure := messages.ReadPullError(c.Waiting(), message, image)
	known := pullFaults[failure.Fault]
	x := known.cause.Found(setup.StartableAt(pod, c), "image "+path.Base(image)+" "+known.brief,
		fmt.Sprintf("Image %s of %s cannot be pulled: %s", image, user, known.reason))
	x.Cite("status of "+c.String(), message)
	switch failure.Fault {
	case messages.RegistryUnreachable, messages.RegistryFails, messages.PullFailed:
		x.Add("It says: %s.", diagnose.Quote(failure.Detail))
	case messages.KubeletBusy:
		x.Allow(pullIsQueued)
		x.External, x.Fix = true, "Raise the kubelet's registryPullQPS."
	case messages.DiskFull:
		x.Fix = "Free space on node " + pod.Node + ", or make the image smaller."
	case messages.Unauthorized:
		describeCredentials(pass, &x.Text, pod, image)
	}
	if x.Grace() > 0 { // a pull can run for minutes before it first fails
		x.Since = model.Latest(x.Since, model.FirstOccurrence(failures))
		pass.UnlessEventsAreComing(x)
	}
	return x.In(c)
}

// pulledImage looks among the image volumes too, since the kubelet reports their errors on a container.
func pulledImage(pod *model.Pod, c *model.Container, message string) (image, user string) {
	for _, volume := range pod.Full.Spec.Volumes {
		source := volume.Image
		if source != nil && source.Reference != c.Image && messages.NamesImage(message, source.Reference) {
			return source.Reference, "volume " + volume.Name
		}
	}
	return c.Image, c.String()
}

// pullGoesOn finds a try that has succeeded or is downloading. The error of the one before stays in the status until
// then.
func pullGoesOn(pass *diagnose.Pass, pod *model.Pod, c *model.Container, failures []*model.Event) *diagnose.Finding {
	step := pass.NewestEvent(pod.UID, func(e *model.Event) bool {
		return e.Container == c.Name && (e.Reason == "Pulling" || e.Reason == "Pulled")
	})
	mayLackFailures := upstream.MayBeThrottled(pass.EventsOf(pod.UID, func(e *model.Event) bool { return e.Warning }))
	if step == nil || len(failures) == 0 || !step.Last.After(model.LatestEvent(failures).Last) || mayLackFailures {
		return nil
	}
	// A try that will fail can take as long as a connection does to time out.
	timeToFail := registryGrace
	if model.Occurrences(failures) == 1 {
		timeToFail = diagnose.Unremarkable
	}
	if step.Reason == "Pulling" && pass.Age(step.Last) < timeToFail {
		return nil
	}
	x := pulling(pass, pod, c, step)
	x.Add("An earlier try failed.")
	return x
}

func describeCredentials(pass *diagnose.Pass, out *diagnose.Text, pod *model.Pod, image string) {
	if identity := messages.NodeIdentity(image); identity != "" && len(pod.Full.Spec.ImagePullSecrets) == 0 {
		out.Add("With no imagePullSecrets, a cloud's node pulls with its own %s.", identity)
		out.Fix = "Check the repository's name, and let the node's " + identity + " read it."
		return
	}
	describePullSecrets(pass, out, pod)
}

func describePullSecrets(pass *diagnose.Pass, out *diagnose.Text, pod *model.Pod) {
	var names []string
	for _, secret := range pod.Full.Spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	if len(names) == 0 {
		out.Add("The pod has no imagePullSecrets.")
	} else if e := pass.NewestEvent(pod.UID, diagnose.Because("FailedToRetrieveImagePullSecret")); e != nil {
		missing := slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(e.Message, name) })
		out.Add("Its pull secret %s does not exist.", text.List(missing, 3))
		out.CiteEvent(e)
	} else {
		out.Add("Its pull secret %s does not let it in.", text.List(names, 3))
	}
}

// StillPulling finds a pod whose image is still being downloaded.
func StillPulling(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	e := setup.LastEvent(pass, pod, "Pulling")
	if e == nil {
		return nil
	}
	return pulling(pass, pod, pod.Suspect(), e)
}

func pulling(pass *diagnose.Pass, pod *model.Pod, c *model.Container, e *model.Event) *diagnose.Finding {
	x := causeImagePulling.Found(e.Last, "pulling its image",
		fmt.Sprintf("Node %s has been pulling image %s for %s", pod.Node, c.Image, pass.Ago(e.Last)))
	x.Quiet = pass.Age(e.Last) < diagnose.Unremarkable
	return x
}
