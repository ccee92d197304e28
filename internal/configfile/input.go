package configfile

import (
	"maps"
	"slices"
)

// replaceReferences copies node with each {secretKeyRef: {name, key}} replaced. The items of a list share its path.
func replaceReferences(node any, path []string, replace func(path []string, ref SecretRef) string) any {
	switch node := node.(type) {
	case map[string]any:
		if target, found := node["secretKeyRef"]; found {
			fields, _ := target.(map[string]any)
			name, _ := fields["name"].(string)
			key, _ := fields["key"].(string)
			return replace(path, SecretRef{Name: name, Key: key})
		}
		fields := make(map[string]any, len(node))
		for _, name := range slices.Sorted(maps.Keys(node)) {
			fields[name] = replaceReferences(node[name], append(slices.Clip(path), name), replace)
		}
		return fields
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = replaceReferences(item, path, replace)
		}
		return items
	}
	return node
}
