package ownership

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
)

// A tree is decoded JSON.
type tree = any

// CarryOver makes the same change to kubectl's last-applied-configuration that took an object from before to after.
// A client-side apply removes only what that annotation holds, so a field that an undo restores must be in it.
// Fields that other writers had set stay out of it. A configuration that cannot be read is returned as it is.
func CarryOver(applied string, before, after []byte) string {
	configuration, readable := parse([]byte(applied)).(map[string]tree)
	if !readable {
		return applied
	}
	encoded, _ := json.Marshal(carry(configuration, parse(before), parse(after))) // it was read from JSON
	return string(encoded) + "\n"
}

func parse(document []byte) (t tree) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	_ = decoder.Decode(&t) // nil is the answer for what is not JSON
	return t
}

// carry returns what applied becomes. nil stands for a field that is not there.
func carry(applied, before, after tree) tree {
	switch {
	case reflect.DeepEqual(before, after):
		return applied
	case before == nil || after == nil:
		return after
	}
	if fields, ok := after.(map[string]tree); ok {
		return carryFields(applied, before, fields)
	}
	if items, ok := after.([]tree); ok && mergeKey(items) != "" {
		return carryItems(applied, before, items)
	}
	if applied == nil { // another writer's value
		return nil
	}
	return after
}

func carryFields(applied, before tree, after map[string]tree) tree {
	has, _ := applied.(map[string]tree)
	had, _ := before.(map[string]tree)
	result := map[string]tree{}
	for _, keys := range []map[string]tree{has, after} {
		for key := range keys {
			if value := carry(has[key], had[key], after[key]); value != nil {
				result[key] = value
			}
		}
	}
	if applied == nil && len(result) == 0 {
		return nil
	}
	return result
}

// mergeKeys are the fields by which the lists of a pod template are merged. Where an item has two, the first counts.
var mergeKeys = []string{"mountPath", "devicePath", "containerPort", "topologyKey", "ip", "name"}

func field(item tree, key string) tree {
	fields, _ := item.(map[string]tree)
	return fields[key]
}

func mergeKey(items []tree) string {
	for _, key := range mergeKeys {
		lacksKey := func(item tree) bool { return field(item, key) == nil }
		if len(items) > 0 && !slices.ContainsFunc(items, lacksKey) {
			return key
		}
	}
	return ""
}

func carryItems(applied, before tree, after []tree) tree {
	key := mergeKey(after)
	counterpart := func(list, item tree) tree {
		items, _ := list.([]tree)
		same := func(other tree) bool { return reflect.DeepEqual(field(other, key), field(item, key)) }
		if i := slices.IndexFunc(items, same); i >= 0 {
			return items[i]
		}
		return nil
	}
	var result []tree
	for _, item := range after {
		own, had := counterpart(applied, item), counterpart(before, item)
		if anotherWriters := own == nil && had != nil; !anotherWriters {
			result = append(result, carry(own, had, item))
		}
	}
	if result == nil {
		return nil
	}
	return result
}
