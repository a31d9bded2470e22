package main

import (
	_ "embed"
	"fmt"
	"go/constant"
	"go/types"
	"regexp"
	"strconv"
	"time"

	"github.com/rolltop/rolltop/model/text"
)

//go:embed checks.template
var checksTemplate string

// threshold matches {{model/compare.notableShare %}}: a folder, one of its constants, and perhaps a unit.
var threshold = regexp.MustCompile(`\{\{([\w/]+)\.(\w+)(?: (%|MiB))?\}\}`)

// checkReference fills the thresholds in from the code's own constants.
func checkReference() string {
	return threshold.ReplaceAllStringFunc(checksTemplate, func(placeholder string) string {
		parts := threshold.FindStringSubmatch(placeholder)
		c, ok := declarationsOf(parts[1]).Lookup(parts[2]).(*types.Const)
		if !ok {
			panic("there is no constant for " + placeholder)
		}
		value, _ := constant.Float64Val(constant.ToFloat(c.Val()))
		switch {
		case c.Type().String() == "time.Duration":
			return inWords(time.Duration(value))
		case parts[3] == "%":
			return text.Percent(value)
		case parts[3] == "MiB":
			return fmt.Sprint(value/(1<<20), " MiB")
		case value >= 1000:
			return fmt.Sprintf("%d,%03d", int(value)/1000, int(value)%1000)
		}
		return strconv.FormatFloat(value, 'f', -1, 64)
	})
}

func inWords(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprint(d.Milliseconds(), " ms")
	case d < 2*time.Minute:
		return fmt.Sprint(d.Seconds(), " s")
	case d < time.Hour:
		return text.Count(int(d.Minutes()), "minute")
	}
	return text.Count(int(d.Hours()), "hour")
}
