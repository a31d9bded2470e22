// Generate writes what is derived from the code: the pages of the reference, and with -package the man pages and completions.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra/doc"

	"github.com/rolltop/rolltop/cli"
	"github.com/rolltop/rolltop/keymap"
)

func main() {
	folder := flag.String("package", "", "write man pages and completions into this folder, in place of the references")
	flag.Parse()
	var err error
	if *folder == "" {
		for path, page := range references() {
			err = errors.Join(err, os.WriteFile(path, []byte(page), 0o644))
		}
	} else {
		err = packageFiles(*folder)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func references() map[string]string {
	return map[string]string{
		"docs/reference/commands.md": commandReference(),
		"docs/reference/keys.md":     keyReference(),
		"docs/reference/causes.md":   causeReference(),
		"docs/reference/checks.md":   checkReference(),
		"docs/reference/json.md":     jsonReference(),
	}
}

func packageFiles(folder string) error {
	root := cli.Command("rolltop")
	root.DisableAutoGenTag = true
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	return errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "rolltop", Manual: "rolltop"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "rolltop.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "rolltop.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "rolltop.fish"), true),
	)
}

func keyReference() string {
	var page strings.Builder
	page.WriteString(`# Keys

<!-- Written by go run ./docs/generate, from keymap/keymap.go. -->

` + "`?` shows those that work where you are, with your own [bindings](../setup.md#keys). `ctrl+c` quits and `ctrl+z` suspends.\n" +
		"From the list, a key that looks or acts opens the rollout under the cursor first.\n" +
		"In the help, search with `/`, and `enter` then runs what you have found.\n" +
		"Until you move the cursor, it stays on the worst row.\n\n" +
		"On a release's row, `enter` and `w` open the release, a key that acts is for the whole release, and any other\n" +
		"goes to its worst rollout. While rows are marked, a key that acts is for those rows.\n")
	var group keymap.Group
	for _, b := range keymap.Default() {
		if b.Group != group {
			group = b.Group
			fmt.Fprintf(&page, "\n## %s\n\n| Keys | What they do | Name in the config |\n| --- | --- | --- |\n", group)
		}
		fmt.Fprintf(&page, "| `%s` | %s | `%s` |\n", strings.Join(b.Keys, "` `"), b.Help, b.Name)
	}
	page.WriteString("\n## What `tab` and `c` take\n\n| Where | `tab` goes to | `c` copies |\n| --- | --- | --- |\n" +
		"| a rollout | the other side | the verdict, or the pod's name once you have moved the cursor |\n" +
		"| describe, YAML | the pod's revision, then its workload | the pane |\n" +
		"| last termination | the next pod, deleted ones included | the pane |\n" +
		"| logs | the next container, or the other side | the last 50 KB |\n\n" +
		"A followed log holds still while you are scrolled up in it, and follows again at its end.\n" +
		"Copying uses OSC 52, which crosses SSH. Nothing acknowledges it, and tmux needs `set -g set-clipboard on`.\n")
	return page.String()
}
