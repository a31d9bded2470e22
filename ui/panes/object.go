package panes

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// An objectPane describes, or shows as YAML, a pod, its revision or its workload.
type objectPane struct {
	defaults
	asYAML bool
	// level counts the steps up from the pod.
	level int
}

// An object is a pod, a revision, or with neither of those the workload.
type object struct {
	need     model.Need
	pod      *model.Pod
	revision *model.Revision
}

// object returns the one at a level, where the pod comes again after the workload.
func (p *objectPane) object(v *model.Verdict, level int) object {
	var objects []object
	if pod := p.Pod; pod != nil {
		ref := model.Ref{Kind: model.PodKind, Namespace: v.Namespace, Name: pod.Name}
		objects = append(objects, object{need: model.NeedManifest(ref, pod.UID, pod.Version), pod: pod})
	}
	if r := p.Revision; r != nil && r.Object != nil && r.UID() != v.UID() {
		need := model.NeedManifest(r.Ref, r.UID(), r.Object.GetResourceVersion())
		objects = append(objects, object{need: need, revision: r})
	}
	objects = append(objects, object{need: model.NeedManifest(v.Ref, v.UID(), v.Object.GetResourceVersion())})
	return objects[level%len(objects)]
}

func (p *objectPane) needs(f screen.Frame) []model.Need {
	return []model.Need{p.object(f.Verdict, p.level).need}
}

func (p *objectPane) hints(f screen.Frame) []screen.Hint {
	next := p.object(f.Verdict, p.level+1).need.Kind.Lower()
	return []screen.Hint{screen.Offer(keymap.Switch, next), screen.Offer(keymap.Reveal, "reveal")}
}

func (p *objectPane) press(_ screen.Frame, name keymap.Name) bool {
	if name == keymap.Switch {
		p.level++
	}
	return name == keymap.Switch
}

func (p *objectPane) content(f screen.Frame, secrecy podspec.Secrecy) content {
	o := p.object(f.Verdict, p.level)
	answer := f.Answer(o.need.Query)
	name := "Describe"
	if p.asYAML {
		name = "YAML"
	}
	title := line.New(themes.Strong, name).Add(themes.Plain, "  "+o.need.String())
	if o.pod != nil {
		title = p.Title(name)
	}
	otherVersion := answer.Status == model.Present && answer.Version != o.need.Version
	if f.Playback != nil && otherVersion && !p.Deleted {
		title = title.Add(themes.Muted, "  as read at another moment")
	}
	if p.asYAML {
		return content{title: title, body: wording.YAML(answer, secrecy)}
	}
	description := wording.Description{
		Verdict: f.Verdict, Pod: o.pod, Revision: o.revision, Manifest: answer, Now: f.Time, Secrecy: secrecy,
	}
	if used, ok := f.Answer(screen.MetricsOf(f.Verdict)).Usage[o.need.Name]; ok && o.pod != nil {
		description.Usage = &used
	}
	return content{title: title, body: wording.Describe(description)}
}
