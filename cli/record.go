package cli

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/recording"
)

func bindRecord(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "record", "", "Record what is seen to a new `FILE`, for replay")
}

// record has clusters share the file of --record, if there is one. finish is called once their sessions have closed.
func record(path string, clusters []*cluster) (finish func(), err error) {
	isUsable := func(c *cluster) bool { return c.unusable == nil }
	if path == "" || !slices.ContainsFunc(clusters, isUsable) {
		return func() {}, nil
	}
	if clusters[0].global.noLogText {
		return nil, usage("a recording holds the text of logs, which --no-log-text keeps back.\n" +
			"Leave out --record, or pass --no-logs to record without any log")
	}
	if len(clusters) > recording.MaxClusters {
		return nil, usage("a recording holds up to %d clusters, not %d.\nNarrow the pattern",
			recording.MaxClusters, len(clusters))
	}
	var names []string
	for _, c := range clusters {
		names = append(names, c.name())
	}
	recorder, err := recording.Create(path, names...)
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	for i, c := range clusters {
		c.recorder = recorder.Cluster(i)
	}
	return func() {
		if err := recorder.Close(); err != nil {
			complain(err)
		}
	}, nil
}
