package model

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/requests"
)

// A Source is a way of reading from the cluster.
type Source string

// The sources. Recordings hold these names.
const (
	IndexWatch   Source = "table"         // a watch that fills the store with workloads, revisions, pods or events
	ObjectWatch  Source = "objects"       // a watch whose few objects are the answer
	Manifest     Source = "manifest"      // one whole object, as the server has it
	ExitLog      Source = "exit-log"      // the end of the log of a container's last finished run
	RecentLog    Source = "recent-log"    // the end of the log of a container that is running
	LogStream    Source = "log-stream"    // a container's log, followed
	Occupants    Source = "occupants"     // the pods that could be keeping another off a node, read once
	Metrics      Source = "metrics"       // CPU and memory of pods
	LogSample    Source = "log-sample"    // counts of what a container logs, again and again
	EarlierLog   Source = "earlier-log"   // the same from around the time of a deploy, read once
	PodMetrics   Source = "pod-metrics"   // the requests that a pod's own metrics have counted, again and again
	ProxyConfig  Source = "proxy-config"  // where the config in a ConfigMap sends each route, read once
	PodUsage     Source = "pod-usage"     // CPU and memory of one pod's containers, again and again
	SideLog      Source = "side-log"      // the logs of all the pods of a revision, merged
	HelmSteps    Source = "helm-steps"    // what each of the last revisions of a Helm release changed, read once
	Permission   Source = "permission"    // whether the user may change a workload: present or forbidden
	SecretValues Source = "secret-values" // whether the values of a Secret could be learned, to mask them. It has none of them
)

// A Query says what is to be read.
type Query struct {
	Source Source `json:"source"`
	Ref
	UID       types.UID `json:"uid,omitempty"`
	Container string    `json:"container,omitempty"`
	Labels    string    `json:"labels,omitempty"`
	Side      Side      `json:"side,omitzero"`
	// Around is the Unix time of the deploy that an EarlierLog is for.
	Around   int64    `json:"around,omitempty"`
	Endpoint Endpoint `json:"endpoint,omitzero"`
	// MetadataOnly keeps the data of a Secret or ConfigMap on the server, though it is asked for by name.
	MetadataOnly bool `json:"metadataOnly,omitempty"`
}

// A Need asks for a query. When only Version changes, the old answer stands until the new one is in.
type Need struct {
	Query
	Version string
	// Previous says that the run which is wanted is the one in the container's lastState.
	Previous bool
	// Started is when the run of a sampled container began, in UTC.
	Started time.Time
	// Unhurried says that a sample may be taken less often.
	Unhurried bool
}

// NeedObjects asks for one object, or for all of a kind if ref has no name.
func NeedObjects(ref Ref) Need { return Need{Query: Query{Source: ObjectWatch, Ref: ref}} }

// NeedManifest asks for a whole object, again at every version.
func NeedManifest(ref Ref, uid types.UID, version string) Need {
	return Need{Query: Query{Source: Manifest, Ref: ref, UID: uid}, Version: version}
}

// NeedPermission asks whether the user may change a rollout.
func NeedPermission(v *Verdict) Need {
	return Need{Query: Query{Source: Permission, Ref: v.Deployed().Ref}}
}

// NeedLog asks for a container's log, again for every run.
func NeedLog(source Source, namespace string, pod *Pod, c *Container) Need {
	need := Need{Query: Query{Source: source, Ref: Ref{PodKind, namespace, pod.Name}, UID: pod.UID, Container: c.Name}}
	if exit := c.LatestExit(); source == ExitLog && exit != nil {
		// While a container is still in the terminated state, its newest crash is in the plain log.
		need.Version, need.Previous = fmt.Sprint(exit.FinishedAt.Unix()), c.State.Terminated == nil
	} else {
		need.Version = fmt.Sprint(c.Restarts, c.State.Waiting == nil)
	}
	return need
}

// IsLog reports whether the answer comes from a log.
func (s Source) IsLog() bool {
	return s == ExitLog || s == RecentLog || s == LogStream || s == LogSample || s == EarlierLog || s == SideLog
}

// IsSample reports whether the answer is measurements, which are kept for a comparison.
func (s Source) IsSample() bool {
	return s == LogSample || s == EarlierLog || s == PodMetrics || s == PodUsage
}

// A Status says what came of a need.
type Status string

// The statuses. Recordings hold these names.
const (
	Pending     Status = ""
	Present     Status = "present"
	Polled      Status = "polled" // present, but watching is forbidden, so it is listed again and again
	Absent      Status = "absent"
	Forbidden   Status = "forbidden"
	Failed      Status = "failed"
	LeftOut     Status = "left out"
	Withheld    Status = "withheld" // a log that was judged, and whose text is not to be shown
	NotRecorded Status = "not recorded"
)

// Seen reports whether the data can be relied on.
func (s Status) Seen() bool { return s == Present || s == Polled }

// An Answer is what the store holds for a query.
type Answer struct {
	Status    Status             `json:"status"`
	Version   string             `json:"version,omitempty"`
	Error     string             `json:"error,omitempty"`
	Objects   []Object           `json:"-"`
	Manifest  mask.Document      `json:"manifest,omitzero"`
	Lines     []mask.Line        `json:"lines,omitempty"`
	Usage     map[string]Usage   `json:"usage,omitempty"`
	Sample    *logs.Sample       `json:"sample,omitempty"`
	Scrapes   []requests.Scrape  `json:"scrapes,omitempty"`
	Forwards  []requests.Forward `json:"forwards,omitempty"`
	Readings  []compare.Reading  `json:"readings,omitempty"`
	SideLines []SideLine         `json:"sideLines,omitempty"`
	HelmSteps []HelmStep         `json:"helmSteps,omitempty"`
	// Skipped says that a side logs faster than it is read.
	Skipped bool `json:"skipped,omitempty"`
	// LastLogged is when the last line of a running container's log was written.
	LastLogged time.Time `json:"lastLogged,omitzero"`
	// Continues says that the lines follow those of the answer before.
	Continues bool `json:"continues,omitempty"`
}

// Log returns the masked text of its lines.
func (a Answer) Log() []string { return mask.Strings(a.Lines) }

// Bounds on what is kept of a log.
const (
	MaxLogLines     = 2000
	MaxLogLineBytes = 2000
)

// Answers looks up what has been read.
type Answers interface {
	Answer(Query) Answer
}
