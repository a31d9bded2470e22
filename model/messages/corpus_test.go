package messages

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
)

// A source is where a wording comes from. Those of the lab were seen there; the others follow that program's source.
type source string

const (
	lab        source = "Kubernetes 1.34 with containerd and runc"
	oldestLab  source = "Kubernetes 1.29 with containerd and runc"
	olderK8s   source = "Kubernetes before 1.27"
	containerd source = "containerd, with another registry"
	crio       source = "CRI-O"
	docker     source = "Docker"
	cloud      source = "a cloud's driver or node autoscaler"
	grpc       source = "the kubelet's gRPC probe"
	openShift  source = "OpenShift"
)

type wording[Value any] struct {
	source  source
	message string
	want    Value
}

func check[Value any](t *testing.T, read func(string) Value, corpus []wording[Value]) {
	t.Helper()
	for _, w := range corpus {
		if got := read(w.message); !reflect.DeepEqual(got, w.want) {
			t.Errorf("%s: %s\n got %+v\nwant %+v", w.source, w.message, got, w.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const forbidden = `Error creating: pods "web-1" is forbidden: `
	pods := func(n string) corev1.ResourceList { return corev1.ResourceList{"pods": resource.MustParse(n)} }
	check(t, ReadRefusal, []wording[Refusal]{
		{lab, forbidden + "exceeded quota: cap, requested: pods=1, used: pods=2, limited: pods=2",
			QuotaExceeded{Quota: "cap", Requested: "pods=1", Used: "2", Limit: "2", Wanted: pods("1"), InUse: pods("2")}},
		{lab, forbidden + "failed quota: budget: must specify limits.memory for: app",
			QuotaNeedsResources{"budget", "must specify limits.memory for: app"}},
		{lab, forbidden + `violates PodSecurity "baseline:latest": host namespaces (hostPID=true)`,
			PodSecurityViolation{"baseline:latest", "host namespaces (hostPID=true)"}},
		{lab, forbidden + `error looking up service account shop/reader: serviceaccount "reader" not found`,
			MissingServiceAccount{"reader"}},
		{lab, forbidden + "no PriorityClass with name critcal was found", MissingClass{"PriorityClass", "critcal"}},
		{lab, forbidden + `pod rejected: RuntimeClass "gvisor" not found`, MissingClass{"RuntimeClass", "gvisor"}},
		{lab, `Internal error occurred: failed calling webhook "p.test": failed to call webhook: Post "https://g:443/": EOF`,
			WebhookDown{"p.test", "EOF"}},
		{lab, forbidden + "ValidatingAdmissionPolicy 'tags' with binding 'tags' denied request: only v1 is approved",
			PolicyDenial{"ValidatingAdmissionPolicy", "tags", "only v1 is approved"}},
		{olderK8s, `admission webhook "p.test" denied the request: no`, PolicyDenial{"admission webhook", "p.test", "no"}},
		{lab, "create Pod db-0 in StatefulSet db failed error: pvc data-db-0 is being deleted", ClaimBeingDeleted{"data-db-0"}},
		{lab, forbidden + "maximum memory usage per Container is 64Mi, but limit is 256Mi",
			OutsideLimitRange{"maximum memory usage per Container is 64Mi, but limit is 256Mi"}},
		{lab, `Error creating: Pod "w" is invalid: must be less than or equal to memory limit of 32Mi`,
			OtherRefusal{Reason: `Pod "w" is invalid: must be less than or equal to memory limit of 32Mi`, AboutALimit: true}},
		{openShift, forbidden + `unable to validate against any security context constraint: [provider "anyuid": Forbidden: ` +
			`not usable by user or serviceaccount, spec.volumes[0]: hostPath volumes are not allowed, provider "privileged": ` +
			`Forbidden: not usable by user or serviceaccount]`,
			NoSecurityContextConstraint{"spec.volumes[0]: hostPath volumes are not allowed"}},
		{lab, "labels: must be no more than 63 bytes",
			OtherRefusal{Reason: "labels: must be no more than 63 bytes", LabelTooLong: true}},
	})
}

// The image's name holds words that are signs of other faults.
func TestPullErrors(t *testing.T) {
	const image = "r.test/unreachable/authorizer:v1"
	const token = "failed to authorize: failed to fetch oauth token: unexpected status from POST request to https://a.test/token: "
	check(t, func(message string) PullFault { return ReadPullError("ErrImagePull", message, image).Fault }, []wording[PullFault]{
		{lab, `failed to resolve reference "` + image + `": ` + image + ": not found", ImageNotFound},
		{lab, "pulling from host r.test failed with status code [manifests v1]: 401 Unauthorized", Unauthorized},
		{lab, "no match for platform in manifest: not found", WrongPlatform},
		{lab, `Head "https://r.test/v2/unreachable/authorizer/manifests/v1": dial tcp: lookup r.test: no such host`, RegistryUnreachable},
		{lab, `couldn't parse image name "a:$TAG": invalid reference format`, InvalidImageName},
		{lab, `Container image "` + image + `" is not present with pull policy of Never`, NeverPulled},
		{containerd, "unexpected status code https://r.test/v2/app/manifests/v1: 429 Too Many Requests", RateLimited},
		{containerd, `failed to fetch anonymous token: Get "https://auth.test/token": i/o timeout`, RegistryUnreachable},
		{containerd, "write /var/lib/containerd/ingest: no space left on device", DiskFull},
		{containerd, "failed to extract layer sha256:500a: archive/tar: invalid tar header", PullFailed},
		{containerd, token + "500 Internal Server Error", RegistryFails},
		{containerd, token + "504 Gateway Time-out", RegistryFails},
		{containerd, token + "522", RegistryFails},
		{containerd, token + "401 Unauthorized", Unauthorized},
		{containerd, token + "404 Not Found", Unauthorized},
		{containerd, `failed to authorize: failed to fetch anonymous token: Get "https://auth.test/token": EOF`, RegistryFails},
		{containerd, "failed to authorize: failed to fetch oauth token: context canceled", PullFailed},
		{containerd, "[" + image + ": not found, " + token + "401 Unauthorized]", ImageNotFound},
		{containerd, "[" + token + "401 Unauthorized, " + image + ": not found]", ImageNotFound},
		{containerd, "[" + token + "503 Service Unavailable, " + token + "401 Unauthorized]", RegistryFails},
		{containerd, "pull access denied, repository does not exist or may require authorization: insufficient_scope", Unauthorized},
		{containerd, "pull QPS exceeded", KubeletBusy},
		{crio, "(Mirrors also failed: [m.test/app:v1: dial tcp: i/o timeout]): reading manifest v1: manifest unknown", ImageNotFound},
		{crio, "(Mirrors also failed: [m.test/app:v1: manifest unknown]): unauthorized: authentication required", Unauthorized},
		{crio, "reading blob sha256:0a: fetching blob: received unexpected HTTP status: 502 Bad Gateway", RegistryFails},
		{crio, "reading manifest v1 in r.test/unreachable/authorizer: manifest unknown", ImageNotFound},
		{crio, "requested access to the resource is denied", Unauthorized},
		{crio, "no image found in manifest list for architecture arm64", WrongPlatform},
		{docker, "manifest for unreachable/authorizer:v1 not found: manifest unknown", ImageNotFound},
	})
}

func TestSchedulersReasons(t *testing.T) {
	const preemption = " no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found."
	check(t, ReadUnschedulable, []wording[Unschedulable]{
		{lab, "0/1 nodes are available: 1 Insufficient cpu." + preemption, Unschedulable{
			Words: "Insufficient cpu on 1 node", Pattern: "Insufficient cpu", Shortages: "Insufficient cpu",
			Insufficient: []corev1.ResourceName{"cpu"},
		}},
		{lab, "0/1 nodes are available: 1 node(s) were unschedulable." + preemption, Unschedulable{
			Words: "1 node was unschedulable", Pattern: "node(s) were unschedulable", TaintOrCordon: true,
		}},
		{olderK8s, "0/5 nodes are available: 2 Too many pods, 3 node(s) didn't match pod anti-affinity rules.", Unschedulable{
			Words:   "Too many pods on 2 nodes, 3 nodes didn't match pod anti-affinity rules",
			Pattern: "Too many pods, node(s) didn't match pod anti-affinity rules", TooManyPods: true, AntiAffinity: true,
			Shortages: "Too many pods",
		}},
		{lab, "0/11 nodes are available: 1 Too many pods, 10 node(s) didn't satisfy plugin(s) [NodeAffinity]." + preemption, Unschedulable{
			Words: "Too many pods on 1 node", Pattern: "Too many pods", Shortages: "Too many pods", TooManyPods: true,
		}},
	})
	check(t, func(message string) bool { return ReadUnschedulable(message).StartupTaint }, []wording[bool]{
		{olderK8s, "1 node(s) had taint {node.kubernetes.io/not-ready: }, that the pod didn't tolerate", true},
		{oldestLab, "1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }", true},
		{oldestLab, "1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }", false},
		{cloud, "1 node(s) had untolerated taint {node.cloudprovider.kubernetes.io/uninitialized: true}", true},
		{cloud, "1 node(s) had untolerated taint {node.cilium.io/agent-not-ready: true}", true},
		{cloud, "1 node(s) had untolerated taint {karpenter.sh/unregistered: }", true},
		{cloud, "1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }", false},
		{cloud, "1 node(s) had untolerated taint {dedicated: startup}", false},
	})
	check(t, func(message string) *ClaimFault { return ReadUnschedulable(message).Claim }, []wording[*ClaimFault]{
		{lab, `0/1 nodes are available: persistentvolumeclaim "a" not found. not found`, &ClaimFault{State: ClaimMissing, Name: "a"}},
		{lab, `0/1 nodes are available: persistentvolumeclaim "a" is being deleted. not found`, &ClaimFault{State: ClaimDeleting, Name: "a"}},
		{lab, `persistentvolumeclaim "a" bound to non-existent persistentvolume "v"`, &ClaimFault{ClaimLost, "a", "v"}},
		{lab, "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found", &ClaimFault{State: ClaimUnbound}},
		{lab, `waiting for ephemeral volume controller to create the persistentvolumeclaim "a". not found`, &ClaimFault{State: ClaimNotMade}},
		{olderK8s, "0/3 nodes are available: 3 node(s) had volume node affinity conflict.", &ClaimFault{State: ClaimElsewhere}},
		{cloud, `running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`, &ClaimFault{State: ClaimUnbound}},
		{lab, "0/1 nodes are available: 1 Insufficient memory." + preemption, nil},
	})
}

func TestKubeletsComplaints(t *testing.T) {
	check(t, ReadMissingConfig, []wording[*MissingConfig]{
		{lab, `secret "creds" not found`, &MissingConfig{Kind: model.Secret, Name: "creds"}},
		{lab, "couldn't find key LEVEL in ConfigMap shop/settings", &MissingConfig{Kind: model.ConfigMap, Name: "settings", Key: "LEVEL"}},
		{lab, "configmap references non-existent config key: a.conf", &MissingConfig{Kind: model.ConfigMap, Key: "a.conf"}},
		{cloud, `failed to find the secret smb in the namespace storage with error: secrets "smb" not found`,
			&MissingConfig{Kind: model.Secret, Name: "smb", Namespace: "storage"}},
		{lab, "failed to sync secret cache: timed out waiting for the condition", nil},
	})
	check(t, ReadMountError, []wording[MountError]{
		{lab, `MountVolume.SetUp failed for volume "certs" : hostPath type check failed: /a is not a directory`,
			MountError{Volume: "certs", Reason: "hostPath type check failed: /a is not a directory", WrongType: true}},
		{olderK8s, `Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-old`,
			MountError{Volume: "pvc-1", Reason: "Volume is already used by pod(s) web-old", InUse: true, Holders: []string{"web-old"}}},
		{cloud, `Multi-Attach error for volume "pvc-1" Volume is already exclusively attached to one node`,
			MountError{Volume: "pvc-1", Reason: "Volume is already exclusively attached to one node", InUse: true, Detaching: true}},
		{olderK8s, "Unable to attach or mount volumes", MountError{Reason: "Unable to attach or mount volumes"}},
	})
	check(t, func(message string) bool { return ReadDiscard("Evicted", message).OverOwnLimit }, []wording[bool]{
		{lab, `Usage of EmptyDir volume "scratch" exceeds the limit "1Mi". `, true},
		{olderK8s, "The node was low on resource: memory. Container app was using 1Gi, which exceeds its request of 0.", false},
	})
}

func TestRuntimesErrors(t *testing.T) {
	const runc = "OCI runtime create failed: runc create failed: unable to start container process: "
	check(t, func(message string) *BadCommand { return ReadStartError(message).Command }, []wording[*BadCommand]{
		{lab, runc + `exec: "/app": stat /app: no such file or directory: unknown`, &BadCommand{"/app", "no such file or directory"}},
		{docker, `starting container process caused "exec: \"app\": executable file not found in $PATH": unknown`,
			&BadCommand{"app", "executable file not found in $PATH"}},
		{crio, "container create failed: executable file `serve` not found in $PATH: No such file or directory",
			&BadCommand{"serve", "not found in $PATH"}},
		{crio, "container create failed: executable file `/app` not found: No such file or directory", &BadCommand{"/app", "not found"}},
		{crio, "exec container process `/app`: Exec format error", &BadCommand{"/app", "Exec format error"}},
		{lab, runc + "container init was OOM-killed (memory limit too low?): unknown", nil},
	})
	check(t, ReadStartError, []wording[StartError]{
		{lab, `container has runAsNonRoot and image will run as root (pod: "web", container: app)`,
			StartError{Reason: "container has runAsNonRoot and image will run as root", RunsAsRoot: true}},
		{lab, "failed to sync secret cache", StartError{Reason: "failed to sync secret cache", CacheBehind: true}},
	})
}

func TestProbeFailures(t *testing.T) {
	read := func(probe corev1.ProbeHandler) func(string) ProbeFault {
		return func(message string) ProbeFault {
			return ReadProbeFailure(message, &corev1.Probe{ProbeHandler: probe}).Fault
		}
	}
	check(t, read(corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{}}), []wording[ProbeFault]{
		{lab, `Readiness probe failed: Get "http://a:8080/": dial tcp a:8080: connect: connection refused`, ProbeRefused},
		{lab, "Readiness probe failed: HTTP probe failed with statuscode: 404", ProbeClientError},
		{lab, "Readiness probe failed: HTTP probe failed with statuscode: 503", ProbeFailed},
		{lab, `Readiness probe errored and resulted in unknown state: strconv.Atoi: parsing "http": invalid syntax`, ProbePortUnknown},
		{lab, `Liveness probe failed: Get "http://a:8080/": context deadline exceeded`, ProbeTimedOut},
	})
	check(t, read(corev1.ProbeHandler{GRPC: &corev1.GRPCAction{}}), []wording[ProbeFault]{
		{grpc, `Liveness probe failed: timeout: failed to connect service "10.0.0.5:9090" within 1s: context deadline exceeded`, ProbeNotConnected},
		{grpc, "Liveness probe failed: timeout: health rpc did not complete within 1s", ProbeTimedOut},
	})
	check(t, read(corev1.ProbeHandler{Exec: &corev1.ExecAction{}}), []wording[ProbeFault]{
		{lab, `Readiness probe errored and resulted in unknown state: exec: "curl": executable file not found in $PATH`, ProbeCommandInvalid},
		{lab, `Liveness probe failed: command timed out: "sleep 3" timed out after 1s`, ProbeTimedOut},
		{lab, "Readiness probe failed: ", ProbeSilent},
		{lab, "Readiness probe failed: port 5432 not found", ProbeFailed},
	})
}

func TestErrorsThatMayPass(t *testing.T) {
	check(t, IsPassing, []wording[bool]{
		{cloud, "rpc error: code = DeadlineExceeded desc = context deadline exceeded", true},
		{cloud, "rpc error: code = Aborted desc = an operation with the given Volume ID pvc-1 already exists", true},
		{cloud, "RequestLimitExceeded: Request limit exceeded. status code: 503", true},
		{cloud, `Could not create volume "pvc-503": UnauthorizedOperation: status code: 403, request id: 512-500`, false},
		{lab, `storageclass.storage.k8s.io "fast-ssd" not found`, false},
	})
}
