package manifest

import (
	"fmt"
	"maps"
	"slices"

	yamlv3 "go.yaml.in/yaml/v3"
)

// inspector checks the tree of one document and notes its lines. It never expands an alias, so a bomb costs no more
// than its text.
type inspector struct {
	*parser
	source chunk
	// anchors holds the anchored values that have been read to their end.
	anchors map[*yamlv3.Node]outline
	stopped bool
}

type outline struct {
	members map[string]place
	extent
}

// inspect reports whether the document is fit to be read.
func (p *parser) inspect(source chunk, root *yamlv3.Node) (place, bool) {
	in := inspector{parser: p, source: source, anchors: map[*yamlv3.Node]outline{}}
	faults, aliased := len(p.faults), p.aliased
	at := place{line: source.lineOf(root.Line), members: in.value(root, 0).members}
	switch {
	case in.stopped:
		// What is never expanded must not count against the documents that follow.
		p.aliased = aliased
		return at, false
	case p.onlyResources && (at.members["apiVersion"].line == 0 || at.members["kind"].line == 0):
		p.faults = p.faults[:faults]
		return at, false
	}
	return at, len(p.faults) == faults
}

func (in *inspector) refuse(node *yamlv3.Node, what problem) {
	if !in.stopped {
		in.fail(in.source.lineOf(node.Line), what)
	}
}

func (in *inspector) stop(node *yamlv3.Node, what problem) outline {
	in.refuse(node, what)
	in.stopped = true
	return outline{}
}

func (in *inspector) value(node *yamlv3.Node, depth int) outline {
	if in.stopped || depth > maxDepth {
		return in.stop(node, tooDeep)
	}
	result := outline{extent: extent{values: 1, bytes: len(node.Value)}}
	switch node.Kind {
	case yamlv3.AliasNode:
		return in.alias(node, depth)
	case yamlv3.MappingNode:
		in.mapping(node, depth, &result)
	case yamlv3.SequenceNode:
		in.sequence(node, depth, &result)
	default:
		if what, bad := scalarProblem(node); bad {
			in.refuse(node, what)
		}
	}
	if node.Anchor != "" {
		in.anchors[node] = result
	}
	return result
}

func (in *inspector) alias(node *yamlv3.Node, depth int) outline {
	target, complete := in.anchors[node.Alias]
	in.aliased.include(target.extent)
	switch {
	case !complete:
		return in.stop(node, problem{"the alias stands inside its own anchor", "A value cannot contain itself; write it out."})
	case in.aliased.values > maxAliasValues || in.aliased.bytes > maxAliasBytes:
		return in.stop(node, tooManyAliases)
	case depth+target.depth > maxDepth:
		return in.stop(node, tooDeep)
	}
	return target
}

func (in *inspector) sequence(node *yamlv3.Node, depth int, result *outline) {
	result.members = make(map[string]place, len(node.Content))
	for i, item := range node.Content {
		member := in.value(item, depth+1)
		result.include(member.extent)
		result.members[indexName(i)] = place{in.source.lineOf(item.Line), member.members}
	}
}

func (in *inspector) mapping(node *yamlv3.Node, depth int, result *outline) {
	result.members = map[string]place{}
	written := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		result.include(in.value(key, depth+1).extent)
		member := in.value(value, depth+1)
		result.include(member.extent)
		if in.stopped {
			return
		}
		if key.Tag == "!!merge" && key.Value == "<<" {
			in.merge(value, member, result)
			continue
		}
		name, ok := keyName(resolved(key))
		line := in.source.lineOf(key.Line)
		switch {
		case !ok:
			in.refuse(key, badKey)
			continue
		case written[name] > 0:
			in.refuse(key, problem{
				fmt.Sprintf("duplicate key %.64q, first set on line %d", name, written[name]),
				"Keep one of them, or merge the two blocks.",
			})
			continue
		}
		written[name] = line
		result.members[name] = place{line, member.members}
	}
}

// merge follows kubectl: the first mapping of a list wins, and all of them replace the keys above "<<".
func (in *inspector) merge(node *yamlv3.Node, merged outline, result *outline) {
	notMapping := func(n *yamlv3.Node) bool { return resolved(n).Kind != yamlv3.MappingNode }
	switch {
	case !notMapping(node):
		maps.Copy(result.members, merged.members)
	case node.Kind == yamlv3.SequenceNode && !slices.ContainsFunc(node.Content, notMapping):
		for i := range slices.Backward(node.Content) {
			maps.Copy(result.members, merged.members[indexName(i)].members)
		}
	default:
		in.refuse(node, problem{`"<<" can merge only mappings`, "Give it the alias of a mapping, or a list of such aliases."})
	}
}

func resolved(node *yamlv3.Node) *yamlv3.Node {
	if node.Kind == yamlv3.AliasNode {
		return node.Alias
	}
	return node
}
