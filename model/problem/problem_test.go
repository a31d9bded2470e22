package problem

import (
	"errors"
	"io/fs"
	"testing"
)

func TestAProblemIsReadBackAsItWasWritten(t *testing.T) {
	for _, written := range []Error{New("it is gone"), New("it is gone").Next("Try again")} {
		if read := Parse(written.Error()); read.Problem != written.Problem || read.NextStep != written.NextStep {
			t.Errorf("%q is read as %#v", written, read)
		}
	}
}

func TestAProblemKeepsItsCause(t *testing.T) {
	if err := New("cannot read it: %w", fs.ErrNotExist).Next("Check the path"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%#v", err)
	}
}
