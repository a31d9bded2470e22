package ui

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/wording"
)

const noPod = "There is no pod here to look at."

// A terminationPane says how a pod's containers last ended.
type terminationPane struct {
	paneDefaults
	opened bool
}

func (p *terminationPane) follow(f frame) {
	if !p.opened {
		p.opened = true
		p.preferFailedPod(f.verdict)
	}
	p.refresh(f.verdict)
}

func (p *terminationPane) content(f frame, secrecy podspec.Secrecy) paneContent {
	content := paneContent{title: p.title("Last termination"), body: remark(noPod)}
	if p.pod != nil {
		content.body = wording.Terminations(p.pod, f.verdict.Namespace, f.Snapshot, f.now, secrecy)
	}
	return content
}

func (p *terminationPane) needs(f frame) (needs []model.Need) {
	if p.pod == nil {
		return nil
	}
	for i := range p.pod.Containers {
		if c := &p.pod.Containers[i]; c.LatestExit() != nil {
			needs = append(needs, model.NeedLog(model.ExitLog, f.verdict.Namespace, p.pod, c))
		}
	}
	return needs
}

func (*terminationPane) hints(frame) []hint {
	return []hint{{keymap.Switch, "next pod"}, {keymap.PreviousLogs, "whole log"}}
}

func (p *terminationPane) press(f frame, name keymap.Name) bool {
	if name != keymap.Switch {
		return false
	}
	if pods := failedPodsFirst(f.verdict); p.pod != nil && len(pods) > 0 {
		p.selection = selection{pod: pods[(indexOfPod(pods, p.pod)+1)%len(pods)]}
	}
	return true
}

// failedPodsFirst lists the pods that have failed, deleted ones too, and then the rest.
func failedPodsFirst(v *model.Verdict) []*model.Pod {
	failed := v.FailedPods()
	pods := failed
	for _, pod := range v.Pods() {
		if indexOfPod(failed, pod) < 0 {
			pods = append(pods, pod)
		}
	}
	return pods
}
