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
)

const (
	registryGrace = 45 * time.Second
	pullGrace     = 10 * time.Minute
)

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
		Meaning: "The registry or the kubelet limits pulls.",
		Fix:     "Pull with credentials, or from a mirror.",
	})
	causeRegistryUnreachable = declare(Cause{
		ID: "registry-unreachable", Stage: Starting, Grace: registryGrace, Topics: []string{"image"},
		Meaning: "The node cannot reach the registry, because of DNS, the network or TLS.",
		Fix:     "Check the registry's name, and the node's way to it.",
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
		Meaning: "The pull fails for another reason, which is quoted.",
	})
	causeImagePulling = declare(Cause{
		ID: "image-pulling", Stage: Starting, Grace: pullGrace, Topics: []string{"image"},
		Meaning: "A pull is taking long.",
		Fix:     "Check the node's link to the registry, and its disk.",
	})
)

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
	message := c.State.Waiting.Message
	if messages.OmitsPullError(c.Waiting(), message) {
		if e := f.newest(pod.UID, saying(c, messages.IsPullError)); e != nil {
			message = e.Message
		}
	}
	failure := messages.ReadPullError(c.Waiting(), message, c.Image)
	known := pullFaults[failure.Fault]
	x := known.cause.found(startableAt(pod, c), "image "+path.Base(c.Image)+" "+known.brief,
		fmt.Sprintf("Image %s of %s cannot be pulled: %s", c.Image, c, known.reason))
	x.cite("status of "+c.String(), message)
	switch failure.Fault {
	case messages.RegistryUnreachable, messages.PullFailed:
		x.add("It says: %s.", quote(failure.Detail))
	case messages.Unauthorized:
		f.describePullSecrets(&x.account, pod)
	}
	return x.in(c)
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
	x := causeImagePulling.found(e.Last, "pulling its image",
		fmt.Sprintf("Node %s has been pulling image %s for %s", pod.Node, pod.Suspect().Image, f.ago(e.Last)))
	x.quiet = f.age(e.Last) < unremarkable
	return x
}
