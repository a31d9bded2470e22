// Package keymap has every key binding, once. Help, the footer and the key reference come from it.
package keymap

import "slices"

// A Name identifies a binding, in the code and in the config file.
type Name string

// The bindings.
const (
	Up                 Name = "up"
	Down               Name = "down"
	PageUp             Name = "page-up"
	PageDown           Name = "page-down"
	Top                Name = "top"
	Bottom             Name = "bottom"
	Switch             Name = "switch"
	Open               Name = "open"
	Back               Name = "back"
	Search             Name = "search"
	NextMatch          Name = "next-match"
	PreviousMatch      Name = "previous-match"
	Namespace          Name = "namespace"
	Context            Name = "context"
	Help               Name = "help"
	Quit               Name = "quit"
	Why                Name = "why"
	Describe           Name = "describe"
	YAML               Name = "yaml"
	Termination        Name = "termination"
	Events             Name = "events"
	Logs               Name = "logs"
	PreviousLogs       Name = "previous-logs"
	SideLogs           Name = "side-logs"
	ErrorsOnly         Name = "errors-only"
	RawLines           Name = "raw-lines"
	OldAgainstNew      Name = "old-against-new"
	Dependency         Name = "dependency"
	Revisions          Name = "revisions"
	History            Name = "history"
	Compare            Name = "compare"
	Reveal             Name = "reveal"
	Mark               Name = "mark"
	Undo               Name = "undo"
	Restart            Name = "restart"
	Pause              Name = "pause"
	Promote            Name = "promote"
	PromoteFully       Name = "promote-fully"
	Abort              Name = "abort"
	Retry              Name = "retry"
	LiftHold           Name = "lift-hold"
	Hold               Name = "hold"
	OnlyFailing        Name = "only-failing"
	Confirm            Name = "confirm"
	Cancel             Name = "cancel"
	Copy               Name = "copy"
	Save               Name = "save"
	Play               Name = "play"
	Faster             Name = "faster"
	Slower             Name = "slower"
	NextTransition     Name = "next-change"
	PreviousTransition Name = "previous-change"
)

// A Place is where a binding works. Two bindings may share a key if they share no place.
type Place uint8

// The places.
const (
	List Place = 1 << iota
	Rollout
	Pane
	Dialog

	screens  = List | Rollout | Pane
	anywhere = screens | Dialog
)

// A Group is a heading in the help.
type Group string

// The groups.
const (
	Move   Group = "Move"
	Look   Group = "Look"
	Act    Group = "Act"
	Replay Group = "In a replay"
)

// A Binding ties keys to something that rolltop does.
type Binding struct {
	Name   Name
	Group  Group
	Places Place
	Help   string
	// Keys is empty if the user has given them all to other bindings.
	Keys []string
	// rebound says that the keys are the user's own.
	rebound bool
}

// A Map is all the bindings, in the order of the help.
type Map []Binding

// Default follows k9s, less and vim where they agree. In k9s p is previous logs, so here it never pauses; and
// ctrl+d and ctrl+k delete things there, so here they are harmless.
func Default() Map {
	bind := func(group Group, name Name, places Place, help string, keys ...string) Binding {
		return Binding{Name: name, Group: group, Places: places, Help: help, Keys: keys}
	}
	return Map{
		bind(Move, Down, anywhere, "down", "j", "down"),
		bind(Move, Up, anywhere, "up", "k", "up"),
		bind(Move, PageDown, screens, "a page down", "pgdown", "ctrl+f", "ctrl+d"),
		bind(Move, PageUp, screens, "a page up", "pgup", "ctrl+b", "ctrl+u"),
		bind(Move, Top, screens, "to the top", "g", "home"),
		bind(Move, Bottom, screens, "to the end", "G", "end"),
		bind(Move, Switch, Rollout|Pane, "other side, or next subject", "tab", "left", "right"),
		bind(Move, Open, List|Rollout, "open", "enter"),
		bind(Move, Back, anywhere, "back, or cancel", "esc"),
		bind(Move, Search, List|Pane, "filter the list, or search a pane", "/"),
		bind(Move, NextMatch, Pane, "next match", "n"),
		bind(Move, PreviousMatch, Pane, "previous match", "N"),
		bind(Move, Namespace, List, "namespace, in the list", "n"),
		bind(Move, Context, List, "context, in the list", "C"),
		bind(Move, Help, screens, "help", "?"),
		bind(Move, Quit, anywhere, "quit", "q"),
		bind(Look, Why, screens, "why, in full, with next steps", "w"),
		bind(Look, Describe, screens, "describe", "d"),
		bind(Look, Termination, screens, "how containers last exited", "t"),
		bind(Look, Events, screens, "events", "e"),
		bind(Look, Logs, screens, "logs of this pod", "l"),
		bind(Look, PreviousLogs, screens, "logs of the previous run", "p"),
		bind(Look, SideLogs, screens, "logs of a side, or a release", "L"),
		bind(Look, ErrorsOnly, screens, "only the errors in the logs", "E"),
		bind(Look, RawLines, Pane, "logs as they were written", "v"),
		bind(Look, OldAgainstNew, screens, "old pods against new", "o"),
		bind(Look, Dependency, screens, "the workload behind the failure", "b"),
		bind(Look, YAML, screens, "YAML", "y"),
		bind(Look, Revisions, anywhere, "history; in a dialog, another revision", "z"),
		bind(Look, History, screens, "history of what changed", "h"),
		bind(Look, Compare, Pane, "compare with this revision", "m"),
		bind(Look, Reveal, Pane, "reveal or mask credentials", "x"),
		bind(Act, Undo, screens, "undo", "u"),
		bind(Act, Restart, screens, "restart", "r"),
		bind(Act, Pause, screens, "pause or resume", "P"),
		bind(Act, Promote, screens, "promote a canary by one step", ">"),
		bind(Act, PromoteFully, screens, "promote a canary fully", "F"),
		bind(Act, Abort, screens, "abort a canary", "A"),
		bind(Act, Retry, screens, "retry an aborted canary", "R"),
		bind(Act, LiftHold, screens, "lift a hold on Argo CD or Flux", "H"),
		bind(Act, Mark, List, "mark rows, to act on them all", "m"),
		bind(Act, Confirm, Dialog, "confirm, in a dialog", "y"),
		bind(Act, Cancel, Dialog, "cancel, in a dialog", "n", "N"),
		bind(Act, Hold, Dialog, "hold Argo CD or Flux off, or not, in a dialog", "H"),
		bind(Act, OnlyFailing, Dialog, "only the failing, in a dialog", "tab"),
		bind(Act, Copy, screens, "copy the item or the verdict", "c"),
		bind(Act, Save, screens, "save a report", "s"),
		bind(Replay, Play, screens, "pause or play", "space"),
		bind(Replay, Faster, screens, "faster", "+", "="),
		bind(Replay, Slower, screens, "slower", "-"),
		bind(Replay, NextTransition, screens, "next change of verdict", "]"),
		bind(Replay, PreviousTransition, screens, "previous change of verdict", "["),
	}
}

// Lookup returns the binding that a key has in a place, or nothing.
func (m Map) Lookup(place Place, pressed string) Name {
	for _, b := range m {
		if b.Places&place != 0 && slices.Contains(b.Keys, pressed) {
			return b.Name
		}
	}
	return ""
}

// Key returns a binding's first key, or nothing if it has none.
func (m Map) Key(name Name) string {
	if keys := m[m.index(name)].Keys; len(keys) > 0 {
		return keys[0]
	}
	return ""
}

func (m Map) index(name Name) int {
	return slices.IndexFunc(m, func(b Binding) bool { return b.Name == name })
}
