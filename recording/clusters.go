package recording

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// An origin says which cluster a line is of, and when it was written.
type origin struct {
	// Cluster is a place in the header's contexts.
	Cluster int `json:"cluster,omitempty"`
	// At is the recorder's own time, by which the clusters' clocks are lined up.
	At int64 `json:"at,omitempty"`
}

// A ClusterRecorder takes the changes of one cluster among several. Each may be used from a goroutine of its own.
type ClusterRecorder struct {
	whole   *Recorder
	cluster int
}

// Cluster returns the recorder of one of the contexts that r was created with.
func (r *Recorder) Cluster(index int) *ClusterRecorder {
	return &ClusterRecorder{whole: r, cluster: index}
}

// Record implements live.Recorder.
func (r *ClusterRecorder) Record(now time.Time, change store.MaskedChange) {
	if r.Trouble() != nil {
		return
	}
	from := origin{Cluster: r.cluster, At: time.Now().UnixMilli()}
	r.whole.add(encode(from, now, change))
}

// Trouble implements live.Recorder.
func (r *ClusterRecorder) Trouble() error { return r.whole.Trouble() }

// Clusters returns a recording for each cluster in the file, of which t is the first. All are equally long.
func (t *Recording) Clusters() []*Recording { return slices.Concat([]*Recording{t}, t.others) }

// A share is one cluster's lines, which are as in a recording of that cluster alone.
type share struct {
	contentWriter
	heard bool
	// ahead is how far the cluster's clock was ahead of the recorder's.
	ahead time.Duration
}

// split deals lines out to their clusters.
func split(lines io.Reader, clusters int) ([]share, error) {
	shares := make([]share, clusters)
	r := newReader(place{number: 1}, lines)
	var last int64
	for r.lines.Scan() {
		r.number++
		var stamp struct {
			origin
			Millis int64 `json:"t"`
		}
		if err := json.Unmarshal(r.lines.Bytes(), &stamp); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.number, err)
		}
		if stamp.Cluster < 0 || stamp.Cluster >= clusters {
			return nil, fmt.Errorf("line %d is of a cluster that the first line does not name", r.number)
		}
		s := &shares[stamp.Cluster]
		if stamp.Millis != 0 {
			s.heard, s.ahead = true, time.UnixMilli(stamp.Millis).Sub(time.UnixMilli(stamp.At))
		}
		last = max(last, stamp.At)
		fmt.Fprintf(s, "%s\n", r.lines.Bytes())
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		return nil, r.errLongLine()
	}
	for i := range shares {
		if !shares[i].heard { // it has no clock of its own, but is still to be shown as dead
			fmt.Fprintf(&shares[i], `{"t":%d}`+"\n", last)
		}
	}
	return shares, nil
}

// surveyEach reads a recording of several clusters whole, and returns that of the first.
func surveyEach(ctx context.Context, contexts []string, lines io.Reader, forPlaying bool) (*Recording, error) {
	shares, err := split(lines, len(contexts))
	if err != nil {
		return nil, damaged(err)
	}
	var onPart func(*Recording)
	if forPlaying {
		onPart = func(*Recording) {}
	}
	var all []*Recording
	var start, end time.Time
	for i, share := range shares {
		s := newSurvey(contexts[i], onPart)
		if err := s.run(cancellable{ctx, share.from(0)}); err != nil {
			return nil, fmt.Errorf("in the lines of %s: %w", contexts[i], err)
		}
		all = append(all, &s.recording)
		start = model.Earliest(start, s.recording.Start.Add(-share.ahead))
		end = model.Latest(end, s.recording.End.Add(-share.ahead))
	}
	for i, t := range all {
		t.Start, t.End = start.Add(shares[i].ahead), end.Add(shares[i].ahead)
	}
	all[0].others = all[1:]
	return all[0], nil
}

// A ClusterPlayer is a player, as it shows one of its clusters. The clock's controls move them all.
type ClusterPlayer struct {
	*Player
	track *track
}

// Clusters returns one for each cluster of a replay.
func (p *Player) Clusters() (clusters []ClusterPlayer) {
	for _, t := range p.tracks {
		clusters = append(clusters, ClusterPlayer{p, t})
	}
	return clusters
}

// Snapshots yields the newest picture of the cluster.
func (c ClusterPlayer) Snapshots() <-chan *store.Snapshot { return c.track.snapshots }

// Focus says what the user is looking at in the cluster.
func (c ClusterPlayer) Focus(focus store.Focus) { c.send(func() { c.track.focus = focus }) }
