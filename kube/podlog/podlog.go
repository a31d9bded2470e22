// Package podlog reads the logs of containers: a tail, a followed log, samples to count, or those of a revision merged.
package podlog

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
)

// A Reader reads logs from one cluster.
type Reader struct {
	Client *kube.Client
	// Mask hides the credentials in lines that are counted or merged, and so reach the store in another form.
	Mask func(namespace string, lines []string) []string
	// Crashed is told of a panic in a goroutine.
	Crashed func(error)
}

func (r Reader) open(ctx context.Context, need model.Need, lines int) (io.ReadCloser, error) {
	return r.Client.Request(http.MethodGet, need.Ref).SubResource("log").SetHeader("Accept", "*/*").
		Param("container", need.Container).Param("tailLines", fmt.Sprint(lines)).
		Param("previous", fmt.Sprint(need.Previous)).Param("follow", fmt.Sprint(need.Source == model.LogStream)).
		Param("timestamps", fmt.Sprint(need.Source == model.RecentLog)).Stream(ctx)
}

// eachLine cuts long lines as it reads, so that a line of any length costs no memory.
func eachLine(log io.Reader, take func(string)) error {
	reader := bufio.NewReaderSize(log, model.MaxLogLineBytes)
	for skipping := false; ; {
		line, more, err := reader.ReadLine()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case skipping:
		case more:
			take(strings.ToValidUTF8(string(line), "�") + "…")
		default:
			take(strings.ToValidUTF8(string(line), "�"))
		}
		skipping = more
	}
}
