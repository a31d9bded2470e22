package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/cli"
)

// commandsIntroduction has ´ for a backquote, which a raw string cannot hold.
const commandsIntroduction = `# Commands

<!-- Written by go run ./docs/generate, from the commands' own help. -->

rolltop connects as kubectl does: with KUBECONFIG, a pod's service account, and the flags that ´rolltop options´ lists. With no
terminal on standard output, plain ´rolltop´ is ´rolltop status´. ´rolltop rollout´ takes a command as you would type it for kubectl.
Its ´status´ waits, unless you pass ´--watch=false´, and its actions still ask, unless you pass ´--yes´.

Commands, flags, exit codes, [JSON fields](json.md), cause ids and config keys keep working in every later release. The wording of
text and Markdown may change.

| A TARGET | Means |
| --- | --- |
| ´deploy/web´, ´deployment web´, ´deployment.apps/web´, ´sts/db´, ´ds/agent´, ´rc/jobs´, ´rs/batch´ | that workload. If ´kubectl rolling-update´ has paired two ReplicationControllers, either name means both |
| ´web´ | the workload of that name, whatever its kind |
| ´deploy´ | all workloads of that kind |
| ´rollout/pay´, ´ro/pay´, ´canary/web´ | an Argo Rollout or a Flagger Canary: see [Canaries](../canaries.md) |
| ´release/shop´ | all that one Helm release, Argo CD app or Flux object deploys: see [Releases](../diagnosis.md#releases) |

´-l´ selects by the workloads' own labels. ´-f´ takes YAML or JSON, lists too, and skips other kinds. A file may have 32 MiB, 250,000
documents and 3,000,000 values, and its aliases may add 32 MiB. If a mistake could hide a workload, as when two documents are joined
with no ´---´, rolltop refuses the file and names the line or the document.

## Exit codes

| Code | ´status´ and ´run´ | An action |
| --- | --- | --- |
| 0 | complete | applied, or already done |
| 1 | stuck or degraded; the deploy was rolled back or replaced; the command of ´run´ failed; not the ´--revision´ asked for; not verified, with ´--strict´ | impossible, refused by the cluster, [blocked by a check](../undo.md#checks), not confirmed, or the workload changed after the plan was shown |
| 2 | wrong usage, a bad manifest or a bad config | the same; read-only; no terminal and no ´--yes´ |
| 3 | progressing or held; a timeout; the cluster does not hold the manifests | |
| 4 | unknown: no connection, no permission, not found, nothing matched, deleted during the wait, something still unread after 30 seconds, or output that cannot be written | the same; or the outcome could not be learnt |

For several rollouts or clusters it is the first of 1, 4, 3, 0 that applies. With no TARGET, a kind that you may not list counts as
unknown. An action with ´--wait´ ends with the code of ´status´, or 1 if someone reverts the action meanwhile.

´history´ exits 0 however the workloads are doing, 1 if its ´--revision´ is not on record, and 4 if a cluster, a kind of workload or
a workload's revisions cannot be seen.
`

func commandReference() string {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(commandsIntroduction, "´", "`"))
	root := cli.Command("rolltop")
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		if command.IsAvailableCommand() || command == root {
			fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```\n%s\n```\n", command.CommandPath(), command.Short, command.UseLine())
			page.WriteString(flagTable(command.LocalFlags()))
		}
	}
	return page.String()
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !isZero[flag.DefValue] {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", name, strings.ReplaceAll(usage, "|", `\|`))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | |\n| --- | --- |\n" + rows.String()
}

var isZero = map[string]bool{"": true, "false": true, "0": true, "0s": true, "[]": true}
