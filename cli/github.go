package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
)

// largestSummary is the most that GitHub takes for a step.
const largestSummary = 1 << 20

var escapeAnnotation = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")

// tellGitHub writes a wait's causes as annotations, and its report to the step summary. It does nothing elsewhere.
func (p printer) tellGitHub(result gate.Result, status report.Status) {
	if os.Getenv("GITHUB_ACTIONS") != "true" || result.Err != nil {
		return
	}
	out := io.Writer(os.Stderr)
	if p.format == textOutput {
		out = standardOutput.verbatim()
	}
	for _, remark := range status.Remarks() {
		level := "warning"
		if remark.Fails && result.ExitCode() != gate.ExitOK {
			level = "error"
		}
		fmt.Fprintf(out, "::%s title=rolltop::%s\n", level, escapeAnnotation.Replace(inert(text.Clean(remark.Text))))
	}
	status.ByCluster = p.byCluster
	if err := appendSummary(os.Getenv("GITHUB_STEP_SUMMARY"), status.Markdown()); err != nil {
		complain(fmt.Errorf("the report was not added to the step summary: %w", err))
	}
}

func appendSummary(path, markdown string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	summary, err := file.Stat()
	if err != nil {
		return err
	}
	if output, err := os.Stdout.Stat(); err == nil && os.SameFile(summary, output) {
		return nil // the user sends the report there
	}
	if int(summary.Size())+len(markdown) > largestSummary {
		return fmt.Errorf("it is larger than the %s that GitHub takes", text.Bytes(largestSummary))
	}
	_, err = file.WriteString(markdown)
	return err
}
