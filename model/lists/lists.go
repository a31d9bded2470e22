// Package lists has the few helpers for slices that the standard library lacks.
package lists

import "slices"

// First returns the first item, or the zero value if there is none.
func First[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}

// Filter returns a new slice of the items to keep.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Overlap reports whether two slices have an item in common.
func Overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}
