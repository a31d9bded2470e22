//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

const anyOfCrowd = `svc-\d+`

func allComplete(count int) string { return fmt.Sprintf(`\b%d complete`, count) }

func k9s(resource, whole string) program {
	command := []string{"k9s", "-n", "crowd", "--splashless", "--logoless", "-c", resource}
	return program{command: command, list: anyOfCrowd, whole: whole}
}

// The peers are measured once for all parts. One stuck rollout among the crowd makes no difference to them.
var (
	k9sDeployments = sync.OnceValue(func() figures { return measure(k9s("deployments", anyOfCrowd), *runs, *idle) })
	k9sPods        = sync.OnceValue(func() figures {
		count := strings.Count(shell("kubectl -n crowd get pods -o name"), "\n")
		return measure(k9s("pods", fmt.Sprintf(`\[%d,?%03d\]`, count/1000, count%1000)), min(*runs, 3), 0)
	})
)

// bySize chooses between the target for 1,000 pods and that for 10,000.
func bySize(small, large float64) float64 {
	if *workloads*podsEach >= 10_000 {
		return large
	}
	return small
}

func healthyList(binary string) {
	list := program{command: []string{binary, "-n", "crowd"}, list: anyOfCrowd, whole: allComplete(*workloads)}
	ours := measure(list, *runs, *idle)
	row("First paint", "ms", ours.paint, k9sDeployments().paint, 5)
	row("List on screen", "ms", ours.list, k9sDeployments().list, 5)
	row("Every verdict final", "ms", ours.whole, k9sPods().whole, bySize(4, 7))
	row("Change to screen", "ms", ours.change, k9sDeployments().change, 20)
	row("Peak memory, namespace", "MiB", ours.peak, k9sPods().peak, bySize(4, 8))
	row("Idle CPU", "%", ours.idleCPU, k9sDeployments().idleCPU, bySize(10, 50))
	row("Idle output", "B/s", ours.idleBytes, k9sDeployments().idleBytes, 1)
}

func listWithTrouble(binary string, healthy int, arguments ...string) program {
	return program{
		command: append([]string{binary, "-n", "crowd"}, arguments...),
		list:    `[0-9a-z]{3}-\d{4}`, cause: brokenName + ".*" + brokenBrief, whole: allComplete(healthy),
	}
}

func stuckList(binary string) {
	defer breakOne()()
	list := listWithTrouble(binary, *workloads)
	young := measure(list, 1, 20*time.Second) // its age counts seconds, so each second has a frame
	ours := measure(list, *runs, 20*time.Second)
	row("One stuck: its cause in the list", "ms", ours.cause, k9sDeployments().list, 10)
	row("One stuck: every verdict final", "ms", ours.whole, k9sPods().whole, 10)
	row("One stuck: peak memory", "MiB", ours.peak, k9sPods().peak, 16)
	row("One stuck: CPU at rest", "%", ours.idleCPU, k9sDeployments().idleCPU, 50)
	row("One stuck: CPU in its first minute", "%", young.idleCPU, k9sDeployments().idleCPU, 50)
	var fetches []float64
	for range *runs {
		fetches = append(fetches, milliseconds(fetchAll()))
	}
	fmt.Printf("| One stuck: every verdict, against only fetching | %.0f ms | %.0f ms | %.1f | |\n",
		ours.whole, median(fetches), ours.whole/median(fetches))
}

// fetchAll asks at once for the long lists that rolltop reads, inflates them, and throws them away.
func fetchAll() time.Duration {
	config := labConfig()
	client, began := must(rest.HTTPClientFor(config)), time.Now()
	var fetching sync.WaitGroup
	for resource, group := range map[string]string{
		"deployments": "apis/apps", "replicasets": "apis/apps", "jobs": "apis/batch", "pods": "api", "services": "api", "events": "api",
	} {
		fetching.Go(func() {
			request := must(http.NewRequest(http.MethodGet, config.Host+"/"+group+"/v1/namespaces/crowd/"+resource, nil))
			request.Header.Set("Accept", runtime.ContentTypeProtobuf)
			response, err := client.Do(request)
			check(err)
			defer response.Body.Close()
			must(io.Copy(io.Discard, response.Body))
		})
	}
	fetching.Wait()
	return time.Since(began)
}
