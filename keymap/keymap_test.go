package keymap

import (
	"strings"
	"testing"
)

func TestNoTwoDefaultsShareAKeyInOnePlace(t *testing.T) {
	keys := Default()
	for _, b := range keys {
		for _, place := range []Place{List, Rollout, Pane, Dialog} {
			for _, key := range b.Keys {
				if got := keys.Lookup(place, key); b.Places&place != 0 && got != b.Name {
					t.Errorf("%s is both %s and %s", key, got, b.Name)
				}
			}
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
		if err := keys.Rebind("Page_Down", []string{typed}); err != nil || keys.Key(PageDown) != want {
			t.Errorf("%q gives %q, %v", typed, keys.Key(PageDown), err)
		}
	}
	for typed, want := range map[string]string{"control u": "not a key", " ": "not a key", "Ctrl-Z": "belongs to"} {
		if err := Default().Rebind("undo", []string{typed}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", typed, err)
		}
	}
}

func TestAUsersOwnBindingWinsOverAnyDefault(t *testing.T) {
	for _, other := range Default() {
		for _, own := range Default() {
			keys := Default()
			if err := keys.Rebind(string(own.Name), other.Keys); err != nil {
				t.Fatal(err)
			}
			losesItsKeys := own.Name != other.Name && own.Places&other.Places != 0
			if got := keys.Key(other.Name); losesItsKeys != (got == "") {
				t.Errorf("with %s on %v, %s has %q", own.Name, other.Keys, other.Name, got)
			}
		}
	}
}

func TestTwoOfTheUsersOwnBindingsClash(t *testing.T) {
	keys := Default()
	if err := keys.Rebind("cancel", []string{"x"}); err != nil {
		t.Fatal(err)
	}
	if err := keys.Rebind("confirm", []string{"x"}); err == nil || !strings.Contains(err.Error(), "bound to both") {
		t.Error(err)
	}
}
