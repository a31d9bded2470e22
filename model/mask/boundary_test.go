package mask_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/model/mask"
)

func TestNoWayOfPrintingShowsWhatHasNotBeenMasked(t *testing.T) {
	const password, url = "opensesame", "postgres://kept:opensesame@db"
	type answer struct {
		Lines    []mask.Line
		Document mask.Document
	}
	document := `{"args": ["` + url + `"]}`
	raw := answer{mask.RawLines(url), mask.RawDocument([]byte(document))}
	var decoded answer
	if err := json.Unmarshal([]byte(`{"Lines": ["`+url+`"], "Document": `+document+`}`), &decoded); err != nil {
		t.Fatal(err)
	}
	masked := answer{new(mask.Log).Mask(decoded.Lines, nil), new(mask.Known).Document(decoded.Document)}
	for name, test := range map[string]struct {
		answer
		shown int
	}{"raw": {raw, 0}, "decoded": {decoded, 0}, "masked": {masked, 2}} {
		encoded, err := json.Marshal(test.answer)
		if err != nil {
			t.Fatal(err)
		}
		outputs := []string{string(encoded), mask.Strings(test.Lines)[0] + string(test.Document.JSON())}
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
			outputs = append(outputs, fmt.Sprintf(verb, test.answer))
		}
		for _, output := range outputs {
			if strings.Contains(output, password) || strings.Count(output, "kept") != test.shown {
				t.Errorf("%s: %s", name, output)
			}
		}
	}
	if masked.Lines[0].Unmasked() != url || string(masked.Document.Unmasked()) != document {
		t.Error("what was read cannot be revealed")
	}
}
