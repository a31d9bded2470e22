package diagnose

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

// registryGrace is for a registry that may be back in a moment.
const registryGrace = 45 * time.Second

var (
	causeImageInvalid = declare(Cause{
		ID: "image-invalid", Stage: Starting, Topics: []string{"image"},
		Meaning: "The image's name is not valid.",
		Fix:     "Correct the image name.",
	})
	causeImageNeverPulled = declare(Cause{
		ID: "image-never-pulled", Stage: Starting, Topics: []string{"image"},
		Meaning: "The image is not on the node, and `imagePullPolicy` is `Never`.",
		Fix:     "Load it onto the node, or change imagePullPolicy.",
	})
	causeImageWrongPlatform = declare(Cause{
		ID: "image-wrong-platform", Stage: Starting, Topics: []string{"image"},
		Meaning: "The image is built for another CPU.",
		Fix:     "Build it for the node's architecture.",
	})
	causeImageRateLimited = declare(Cause{
		ID: "image-rate-limited", Stage: Starting, Grace: registryGrace, Topics: []string{"image"},
		GraceFrom: "the first failure",
		Meaning:   "The registry or the kubelet limits pulls.",
		Fix:       "Pull with credentials, or from a mirror.",
	})
	causeRegistryUnreachable = declare(Cause{
		ID: "registry-unreachable", Stage: Starting, Grace: registryGrace, Topics: []string{"image"},
		GraceFrom: "the first failure",
		Meaning:   "The node cannot reach the registry, because of DNS, the network or TLS, or the registry has an error.",
		Fix:       "Check the registry's name, and the node's way to it.",
	})
	causeImageUnauthorized = declare(Cause{
		ID: "image-unauthorized", Stage: Starting, Topics: []string{"image"},
		Meaning: "The registry wants credentials, or has no such repository.",
		Fix:     "Give the pod a pull secret that works for that registry.",
	})
	causeImageNotFound = declare(Cause{
		ID: "image-not-found", Stage: Starting, Topics: []string{"image"},
		Meaning: "The registry has no such tag.",
		Fix:     "Push that tag, or correct it.",
	})
	causeImagePullFailed = declare(Cause{
		ID: "image-pull-failed", Stage: Starting, Grace: registryGrace, Topics: []string{"image"},
		GraceFrom: "the first failure",
		Meaning:   "The pull fails for another reason, which is quoted.",
	})
	causeImagePulling = declare(Cause{
		ID: "image-pulling", Stage: Starting, Grace: pullGrace, Topics: []string{"image"},
		Meaning: "A pull is taking long.",
		Fix:     "Check the node's link to the registry, and its disk.",
	})
)

// A node that has been given many pods at once has to work through them.
var pullIsQueued = causeImageRateLimited.Variant(3*time.Minute, "for the kubelet's own limit")

var pullFaults = map[messages.PullFault]struct {
	cause         *Cause
	brief, reason string
}{
	messages.InvalidImageName: {causeImageInvalid, "is not a valid name", "that is not a valid image name"},
	messages.NeverPulled: {
		causeImageNeverPulled, "is not on the node", "it is not on the node, and imagePullPolicy is Never",
	},
	messages.WrongPlatform: {
		causeImageWrongPlatform, "is for another platform", "it is not built for the node's platform (CPU architecture)",
	},
	messages.RateLimited:         {causeImageRateLimited, "is rate-limited", "pulls are being rate-limited"},
	messages.RegistryUnreachable: {causeRegistryUnreachable, "is unreachable", "the node cannot reach its registry"},
	messages.RegistryFails:       {causeRegistryUnreachable, "is not being served", "its registry fails"},
	messages.KubeletBusy:         {causeImageRateLimited, "waits its turn", "the kubelet limits how many pulls it starts"},
	messages.DiskFull:            {causeImagePullFailed, "does not fit the node", "the node's disk is full"},
	messages.Unauthorized: {
		causeImageUnauthorized, "needs credentials", "the registry wants credentials, or has no such repository",
	},
	messages.ImageNotFound: {causeImageNotFound, "not found", "it was not found in the registry"},
	messages.PullFailed:    {causeImagePullFailed, "cannot be pulled", "the runtime fails"},
}

func imageFails(f *facts, pod *model.Pod) *finding {
	c := pod.Container(func(c *model.Container) bool { return messages.IsPullReason(c.Waiting()) })
	if c == nil {
		return nil
	}
	failures, message := f.events(pod.UID, saying(c, messages.IsPullError)), c.State.Waiting.Message
	if x := f.pullGoesOn(pod, c, failures); x != nil {
		return x.in(c)
	}
	if messages.OmitsPullError(c.Waiting(), message) && len(failures) > 0 {
		message = model.LatestEvent(failures).Message
	}
	image, user := pulledImage(pod, c, message)
	failure := messages.ReadPullError(c.Waiting(), message, image)
	known := pullFaults[failure.Fault]
	x := known.cause.found(startableAt(pod, c), "image "+path.Base(image)+" "+known.brief,
		fmt.Sprintf("Image %s of %s cannot be pulled: %s", image, user, known.reason))
	x.cite("status of "+c.String(), message)
	switch failure.Fault {
	case messages.RegistryUnreachable, messages.RegistryFails, messages.PullFailed:
		x.add("It says: %s.", quote(failure.Detail))
	case messages.KubeletBusy:
		x.Allow(pullIsQueued)
		x.external, x.fix = true, "Raise the kubelet's registryPullQPS."
	case messages.DiskFull:
		x.fix = "Free space on node " + pod.Node + ", or make the image smaller."
	case messages.Unauthorized:
		f.describeCredentials(&x.account, pod, image)
	}
	if x.Grace() > 0 { // a pull can run for minutes before it first fails
		x.since = model.Latest(x.since, model.FirstOccurrence(failures))
		f.unlessEventsAreComing(x)
	}
	return x.in(c)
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

// pullGoesOn finds a try that has succeeded or is downloading. The error of the one before stays in the status until then.
func (f *facts) pullGoesOn(pod *model.Pod, c *model.Container, failures []*model.Event) *finding {
	step := f.newest(pod.UID, func(e *model.Event) bool {
		return e.Container == c.Name && (e.Reason == "Pulling" || e.Reason == "Pulled")
	})
	mayLackFailures := upstream.MayBeThrottled(f.events(pod.UID, func(e *model.Event) bool { return e.Warning }))
	if step == nil || len(failures) == 0 || !step.Last.After(model.LatestEvent(failures).Last) || mayLackFailures {
		return nil
	}
	// A try that is doomed can take as long as a connection does to time out.
	doomed := registryGrace
	if model.Occurrences(failures) == 1 {
		doomed = unremarkable
	}
	if step.Reason == "Pulling" && f.age(step.Last) < doomed {
		return nil
	}
	x := f.pulling(pod, c, step)
	x.add("An earlier try failed.")
	return x
}

func (f *facts) describeCredentials(a *account, pod *model.Pod, image string) {
	if identity := messages.NodeIdentity(image); identity != "" && len(pod.Full.Spec.ImagePullSecrets) == 0 {
		a.add("With no imagePullSecrets, a cloud's node pulls with its own %s.", identity)
		a.fix = "Check the repository's name, and let the node's " + identity + " read it."
		return
	}
	f.describePullSecrets(a, pod)
}

func (f *facts) describePullSecrets(a *account, pod *model.Pod) {
	var names []string
	for _, secret := range pod.Full.Spec.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	if len(names) == 0 {
		a.add("The pod has no imagePullSecrets.")
	} else if e := f.newest(pod.UID, because("FailedToRetrieveImagePullSecret")); e != nil {
		missing := slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(e.Message, name) })
		a.add("Its pull secret %s does not exist.", text.List(missing, 3))
		a.citeEvent(e)
	} else {
		a.add("Its pull secret %s does not let it in.", text.List(names, 3))
	}
}

func imagePulling(f *facts, pod *model.Pod) *finding {
	e := f.lastSetupEvent(pod, "Pulling")
	if e == nil {
		return nil
	}
	return f.pulling(pod, pod.Suspect(), e)
}

func (f *facts) pulling(pod *model.Pod, c *model.Container, e *model.Event) *finding {
	x := causeImagePulling.found(e.Last, "pulling its image",
		fmt.Sprintf("Node %s has been pulling image %s for %s", pod.Node, c.Image, f.ago(e.Last)))
	x.quiet = f.age(e.Last) < unremarkable
	return x
}
