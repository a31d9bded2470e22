package ui

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// An objectPane describes, or shows as YAML, a pod, its revision or its workload.
type objectPane struct {
	subject
	raw bool
	// level counts the steps up from the pod.
	level int
}

type object struct {
	need     model.Need
	pod      *model.Pod
	revision *model.Revision
}

func (p *objectPane) objects(v *model.Verdict) (objects []object) {
	if pod := p.pod; pod != nil {
		objects = append(objects, object{need: model.NeedManifest(model.Ref{Kind: model.PodKind, Namespace: v.Namespace, Name: pod.Name}, pod.UID, pod.Version), pod: pod})
	}
	if r := p.revision; r != nil && r.Object != nil && r.UID() != v.UID() {
		objects = append(objects, object{need: model.NeedManifest(r.Ref, r.UID(), r.Object.GetResourceVersion()), revision: r})
	}
	return append(objects, object{need: model.NeedManifest(v.Ref, v.UID(), v.Object.GetResourceVersion())})
}

func (p *objectPane) object(v *model.Verdict, steps int) object {
	objects := p.objects(v)
	return objects[(p.level+steps)%len(objects)]
}

func (p *objectPane) needs(f frame) []model.Need { return []model.Need{p.object(f.verdict, 0).need} }

func (p *objectPane) hints(f frame) []hint {
	return []hint{{keymap.Switch, p.object(f.verdict, 1).need.Kind.Lower()}, {keymap.Reveal, "reveal"}}
}

func (p *objectPane) do(name keymap.Name, _ frame) bool {
	if name == keymap.Switch {
		p.level++
	}
	return name == keymap.Switch
}

func (p *objectPane) show(f frame, secrecy podspec.Secrecy) (line.Line, []line.Line) {
	p.follow(f.verdict)
	o := p.object(f.verdict, 0)
	answer := f.Answer(o.need.Query)
	name := map[bool]string{true: "YAML", false: "Describe"}[p.raw]
	title := line.New(themes.Strong, name).Add(themes.Plain, "  "+o.need.String())
	if o.pod != nil {
		title = p.title(name)
	}
	if f.Playback != nil && answer.Status == model.Present && answer.Version != o.need.Version && !p.deleted {
		title = title.Add(themes.Muted, "  as read at another moment")
	}
	if p.raw {
		return title, wording.YAML(answer, secrecy)
	}
	description := wording.Description{Verdict: f.verdict, Pod: o.pod, Revision: o.revision, Manifest: answer, Now: f.now, Secrecy: secrecy}
	if used, ok := f.Answer(metricsOf(f.verdict)).Usage[o.need.Name]; ok && o.pod != nil {
		description.Usage = &used
	}
	return title, wording.Describe(description)
}
