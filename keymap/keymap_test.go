package keymap

import (
	"slices"
	"strings"
	"testing"
)

// released are the bindings of the first release. A config may have given any of them any free key.
var released = strings.Fields(`up down page-up page-down top bottom switch open back search next-match previous-match
	namespace help quit why describe yaml termination events logs previous-logs revisions compare reveal undo restart
	pause confirm copy save play faster slower next-change previous-change`)

func TestNoTwoDefaultsShareAKeyInOnePlace(t *testing.T) {
	keys := Default()
	for _, b := range keys {
		if err := keys.Clash(b.Name); err != nil {
			t.Error(err)
		}
	}
}

func TestAKeyMeansWhatItsPlaceSays(t *testing.T) {
	for place, want := range map[Place]Name{List: Namespace, Rollout: "", Pane: NextMatch, Dialog: Cancel} {
		if got := Default().Lookup(place, "n"); got != want {
			t.Errorf("in place %d, n is %q", place, got)
		}
	}
}

func TestKeysAsPeopleSpellThem(t *testing.T) {
	for typed, want := range map[string]string{
		"U": "U", "shift+u": "U", "Ctrl-R": "ctrl+r", "Escape": "esc", "PageDown": "pgdown", "F2": "f2", "ü": "ü",
	} {
		keys := Default()
		if name, err := keys.Rebind("Page_Down", []string{typed}); err != nil || keys.Key(name) != want {
			t.Errorf("%q gives %q, %v", typed, keys.Key(PageDown), err)
		}
	}
	for typed, want := range map[string]string{"control u": "not a key", " ": "not a key", "Ctrl-Z": "belongs to"} {
		if _, err := Default().Rebind("undo", []string{typed}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", typed, err)
		}
	}
}

func TestAUsersOwnBindingWinsOverANewerDefault(t *testing.T) {
	for _, newer := range Default() {
		if slices.Contains(released, string(newer.Name)) {
			continue
		}
		for _, name := range released {
			keys := Default()
			own, err := keys.Rebind(name, newer.Keys)
			if err != nil {
				t.Fatal(err)
			}
			after, places := keys[keys.index(newer.Name)], keys[keys.index(own)].Places
			if sharesAPlace := after.Places&places != 0; sharesAPlace != (len(after.Keys) == 0) {
				t.Errorf("with %s on %v, %s has %v", name, newer.Keys, newer.Name, after.Keys)
			}
		}
	}
}

func TestTwoOfTheUsersOwnBindingsClash(t *testing.T) {
	for _, order := range [][]string{{"cancel", "confirm"}, {"confirm", "cancel"}} {
		keys := Default()
		for _, name := range order {
			if _, err := keys.Rebind(name, []string{"x"}); err != nil {
				t.Fatal(err)
			}
		}
		if keys.Clash(Cancel) == nil {
			t.Errorf("%v share x", order)
		}
	}
}
