package text

import (
	"fmt"
	"strings"
)

// Amount gives a count or a rate as exactly as it is worth reading: 0.4, 12, 1,130, 300k.
func Amount(n float64) string {
	switch {
	case n < 9.95:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0")
	case n < 999.5:
		return fmt.Sprintf("%.0f", n)
	case n < 9999.5:
		digits := fmt.Sprintf("%.0f", n)
		return digits[:1] + "," + digits[1:]
	}
	return Amount(n/1000) + "k"
}

// Percent gives a share of one.
func Percent(share float64) string { return Amount(100*share) + "%" }

// Bytes gives an amount of memory as Kubernetes writes it.
func Bytes(n int64) string {
	const mebi, gibi = 1 << 20, 1 << 30
	switch {
	case n >= gibi:
		return strings.Replace(fmt.Sprintf("%.1fGi", float64(n)/gibi), ".0", "", 1)
	case n >= mebi:
		return fmt.Sprintf("%dMi", n/mebi)
	}
	return fmt.Sprintf("%dKi", n>>10)
}
