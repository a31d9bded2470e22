// Package lab reads the lab's scenarios for the real-cluster tests.
package lab

import (
	"embed"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rolltop/rolltop/internal/fixtures"
	"github.com/rolltop/rolltop/model"
)

// A Scenario is the fields of a file in scenarios/. README.md describes them.
type Scenario struct {
	fixtures.Expectation
	Target, User string
	Alone        bool
	// Nodes are those that it adds to the lab.
	Nodes []string
	// Since is the oldest Kubernetes that it works on, such as 1.30, or empty.
	Since string
	// NeedsLab says that it takes more than one node and the lab's registry, and so cannot run on kind.
	NeedsLab bool
}

//go:embed scenarios/*.sh
var files embed.FS

// printFields follows a scenario's text, and prints its fields as names and values, each ended by a zero byte.
const printFields = `
for field in target user state causes facts wrong alone nodes since; do
  values="$field[@]"
  for value in "${!values}"; do printf '%s\0%s\0' "$field" "$value"; done
done
`

// partOfTheLab matches its services, its node, its addresses and its other registries.
var partOfTheLab = regexp.MustCompile(`\blab (start|stop|freeze|link|load|node|announce)|disk_class|node-1|10\.24[45]\.|private\.test|nginx:|[mM]etrics|\.bash`)

// Scenarios reads them all. They are bash, so bash reads them; it runs none of their functions.
var Scenarios = sync.OnceValues(func() ([]Scenario, error) {
	entries, _ := files.ReadDir("scenarios") // embedded
	var script strings.Builder
	for _, entry := range entries {
		source, _ := files.ReadFile("scenarios/" + entry.Name())
		name := strings.TrimSuffix(entry.Name(), ".sh")
		fmt.Fprintf(&script, "unset target state causes facts wrong alone nodes since; user=admin NS=%s\n", name)
		fmt.Fprintf(&script, "printf 'name\\0%%s\\0' $NS\n%s%s", source, printFields)
	}
	bash := exec.Command("bash")
	bash.Stdin = strings.NewReader(script.String())
	printed, err := bash.Output()
	if err != nil {
		return nil, fmt.Errorf("reading the scenarios with bash: %w", err)
	}
	var all []Scenario
	for pair := range slices.Chunk(strings.Split(strings.TrimSuffix(string(printed), "\x00"), "\x00"), 2) {
		if pair[0] == "name" {
			all = append(all, Scenario{})
		}
		all[len(all)-1].set(pair[0], pair[1])
	}
	for i, s := range all {
		source, _ := files.ReadFile("scenarios/" + s.Name + ".sh")
		all[i].NeedsLab = s.Alone || len(s.Nodes) > 0 || s.User != "admin" || partOfTheLab.Match(source)
	}
	return all, nil
})

func (s *Scenario) set(field, value string) {
	switch field {
	case "name":
		s.Name = value
	case "target":
		s.Target = value
	case "user":
		s.User = value
	case "state":
		s.State = model.State(value)
	case "causes":
		s.Causes = append(s.Causes, model.CauseID(value))
	case "facts":
		s.Facts = append(s.Facts, value)
	case "wrong":
		s.Wrong = append(s.Wrong, value)
	case "alone":
		s.Alone = value != ""
	case "nodes":
		s.Nodes = append(s.Nodes, value)
	case "since":
		s.Since = value
	}
}
