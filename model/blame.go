package model

import (
	"slices"
	"strings"
)

// Blame is what a failing rollout's main finding says about going back.
type Blame struct {
	// External says that no release is to blame, as when a node is down.
	External bool
	// OfTheDeploy says that another part of a deploy is, such as a hook, and not the pod template.
	OfTheDeploy bool
	// Pod is the first pod that has the fault, or nil. Pods are all that fail for the same cause.
	Pod  *Pod
	Pods []*Pod
	// Container is nil unless the fault is in one.
	Container *Container
	// ProgramMayCause says that another image, command or variable could bring the fault.
	ProgramMayCause bool
	// BlocksRollout says that the controller will not replace Pod, whatever the template says.
	BlocksRollout bool
	// Culprit is the object at fault, if it is not the workload. Missing says that it, or its Key, does not exist.
	Culprit Ref
	Missing bool
	Key     string
	// EditedConfig is a ConfigMap or Secret that the failing program reads, and that was edited shortly before.
	EditedConfig Ref
	// Edit is that write.
	Edit Edit
	// Clues tell which changes bear on the fault.
	Clues Clues
	// Objections are what the rule itself knows against an undo.
	Objections Objections
}

// IsExternal is false of a rollout that does not fail, which has no Blame.
func (b *Blame) IsExternal() bool { return b != nil && b.External }

// IsOnRevision reports whether the fault counts against the revision that the workload has.
func (b *Blame) IsOnRevision() bool { return b == nil || !b.External && !b.OfTheDeploy }

// Clues are what ties a change of the pod template to a fault.
type Clues struct {
	// Topics are parts of the names of the fields that can cause it, such as "probe".
	Topics []string
	// Quoted is what the cluster and the program said of it.
	Quoted string
}

// Relevance scores how likely a change is to be behind the fault. It is zero if nothing ties the two.
func (c Clues) Relevance(change Difference) (score int) {
	if change.Path.IsAbout(c.Topics) {
		score += 2
	}
	if !change.Path.IsImage() && c.mention(change) {
		score += 3
	}
	return score
}

// LikeliestFirst returns the changes in order of their relevance.
func (c Clues) LikeliestFirst(changes []Difference) []Difference {
	return slices.SortedStableFunc(slices.Values(changes), func(a, b Difference) int { return c.Relevance(b) - c.Relevance(a) })
}

// mention reports whether the cluster or the program speaks of a name or a value that the change brought in.
func (c Clues) mention(change Difference) bool {
	heard, before := strings.ToLower(c.Quoted), strings.ToLower(change.From)
	words := strings.FieldsFunc(strings.ToLower(change.Path[len(change.Path)-1]+" "+change.To), func(r rune) bool {
		return strings.ContainsRune(" :/=", r)
	})
	return slices.ContainsFunc(words, func(word string) bool {
		const shortest = 4
		return len(word) >= shortest && strings.Contains(heard, word) && !strings.Contains(before, word)
	})
}

// IsAbout reports whether the name of a field on the path has any of the topics in it.
func (p Path) IsAbout(topics []string) bool {
	if _, rest := p.InContainer(); rest != nil {
		p = append(Path{p[1]}, rest...) // a container's name says nothing of the field
	}
	fields := strings.ToLower(strings.ReplaceAll(strings.Join(p, " "), "volumeMounts", "mounts")) // not a volume
	return slices.ContainsFunc(topics, func(topic string) bool { return strings.Contains(fields, topic) })
}
