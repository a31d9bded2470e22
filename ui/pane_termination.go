package ui

import (
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
)

type terminationPane struct {
	subject
	opened bool
}

// candidates are the pods worth a look: those that have failed, deleted ones too, and then the rest.
func candidates(v *model.Verdict) []*model.Pod {
	pods := v.FailedPods()
	for _, pod := range v.Pods() {
		if !slices.ContainsFunc(pods, func(p *model.Pod) bool { return p.UID == pod.UID }) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// preferFailedPod turns from a pod that has never failed to one that has, as after an undo.
func (s *subject) preferFailedPod(v *model.Verdict) {
	if failed := v.FailedPods(); len(failed) > 0 && (s.pod == nil || s.pod.Full == nil) {
		s.pod, s.revision = failed[0], nil
	}
}

func (p *terminationPane) show(f frame, secrecy podspec.Secrecy) (line.Line, []line.Line) {
	if !p.opened {
		p.opened = true
		p.preferFailedPod(f.verdict)
	}
	if p.follow(f.verdict); p.pod == nil {
		return p.title("Last termination"), noPod
	}
	return p.title("Last termination"), wording.Terminations(p.pod, f.verdict.Namespace, f.Snapshot, f.now, secrecy)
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

func (p *terminationPane) do(name keymap.Name, f frame) bool {
	if pods := candidates(f.verdict); name == keymap.Switch && p.pod != nil && len(pods) > 0 {
		at := slices.IndexFunc(pods, func(pod *model.Pod) bool { return pod.UID == p.pod.UID })
		p.subject = subject{pod: pods[(at+1)%len(pods)]}
	}
	return name == keymap.Switch
}
