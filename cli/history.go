package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/report/wording"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "history TARGET", Short: "List a workload's revisions, and what each one changed",
		Example: examples(a.name, "history deploy/web"), ValidArgsFunction: a.completeTargets,
		RunE: func(command *cobra.Command, arguments []string) error {
			r, s, err := a.one(command, arguments)
			if err != nil {
				return err
			}
			defer r.close()
			v := s.Verdicts[0]
			if len(v.Revisions()) == 0 || !v.Visibility.Revisions.Seen() {
				return unknown(fmt.Errorf("%s has no revisions that you can see.\nThe status command says why", v.Ref))
			}
			show(a.plainTheme(), wording.History(a.report(s).History(0).Entries, s.Now))
			return nil
		},
	}
}
