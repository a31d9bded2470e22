package panes

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A terminationPane says how a pod's containers last ended.
type terminationPane struct {
	defaults
	opened bool
}

func (p *terminationPane) follow(f screen.Frame) {
	if !p.opened {
		p.opened = true
		p.PreferFailedPod(f.Verdict)
	}
	p.Refresh(f.Verdict)
}

func (p *terminationPane) content(f screen.Frame, secrecy podspec.Secrecy) content {
	content := content{title: p.Title("Last termination"), body: widget.Remark(noPod)}
	if p.Pod != nil {
		content.body = wording.Terminations(p.Pod, f.Verdict.Namespace, f.Snapshot, f.Time, secrecy)
	}
	return content
}

func (p *terminationPane) needs(f screen.Frame) (needs []model.Need) {
	if p.Pod == nil {
		return nil
	}
	for i := range p.Pod.Containers {
		if c := &p.Pod.Containers[i]; c.LatestExit() != nil {
			needs = append(needs, model.NeedLog(model.ExitLog, f.Verdict.Namespace, p.Pod, c))
		}
	}
	return needs
}

func (*terminationPane) hints(screen.Frame) []screen.Hint {
	return []screen.Hint{screen.Offer(keymap.Switch, "next pod"), screen.Offer(keymap.PreviousLogs, "whole log")}
}

func (p *terminationPane) press(f screen.Frame, name keymap.Name) bool {
	if name != keymap.Switch {
		return false
	}
	if pods := failedPodsFirst(f.Verdict); p.Pod != nil && len(pods) > 0 {
		p.Selection = screen.Selection{Pod: pods[(screen.IndexOfPod(pods, p.Pod)+1)%len(pods)]}
	}
	return true
}

// failedPodsFirst lists the pods that have failed, deleted ones too, and then the rest.
func failedPodsFirst(v *model.Verdict) []*model.Pod {
	failed := v.FailedPods()
	pods := failed
	for _, pod := range v.Pods() {
		if screen.IndexOfPod(failed, pod) < 0 {
			pods = append(pods, pod)
		}
	}
	return pods
}
