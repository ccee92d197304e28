// Package policy checks oslo.policy rules and writes them as YAML.
package policy

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/configfile/layer"
	"github.com/windlass-operator/windlass/pkg/configfile/optionschema"
)

// longestName keeps a key, with its quotes and escapes, within the 1024 characters that YAML allows.
const longestName = 1000

// Render checks the rules at path, and writes them with the changes for a role, which may be the zero Role.
func Render(known *optionschema.Schema, path finding.Path, rules map[string]any, role Role) (string, finding.List) {
	c := checker{known: known, path: path, uses: map[string][]string{}}
	c.ruleNames, c.keys = slices.Sorted(maps.Keys(known.Rules)), map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(rules)) {
		name, _ := optionschema.Insisted(key)
		if _, twice := c.keys[name]; twice {
			c.report(finding.Errorf(path.Child(key), "the rule is also given without the !").Fix("Remove one of the two."))
		}
		c.keys[name] = key
	}
	names := slices.Sorted(maps.Keys(c.keys))
	checks := map[string]string{}
	for _, name := range names {
		checks[name] = c.parse(name, rules[c.keys[name]])
	}
	role.addTo(checks)
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		// Go's escapes for ASCII output are all YAML's too.
		b.WriteString(strconv.QuoteToASCII(name) + ": " + strconv.QuoteToASCII(checks[name]) + "\n")
	}
	if !known.NotGenerated {
		c.checkNames(names)
		c.checkReferences(names)
	}
	c.checkCycles(names)
	if len(checks) == 0 {
		// The comment keeps the file from being JSON, which fails a service's upgrade check.
		return "# The service's own rules apply.\n{}\n", nil
	}
	return b.String(), c.findings
}

// Read reads back what Render wrote.
func Read(text string) map[string]layer.Option {
	rules := map[string]layer.Option{}
	for line := range strings.Lines(text) {
		key, err := strconv.QuotedPrefix(line)
		if err != nil {
			continue
		}
		name, _ := strconv.Unquote(key)
		if rule, err := strconv.Unquote(strings.Trim(line[len(key):], ": \n")); err == nil {
			rules[name] = layer.Option{Value: rule, Secret: layer.HasPasswordInURL(rule)}
		}
	}
	return rules
}

type checker struct {
	known *optionschema.Schema
	path  finding.Path
	// ruleNames has the names of the known rules, sorted.
	ruleNames []string
	// keys has the key in the spec of each of the user's rules.
	keys map[string]string
	// uses has an entry for each of the user's rules.
	uses     map[string][]string
	findings finding.List
}

func (c *checker) report(f finding.Finding) { c.findings = append(c.findings, f) }

func (c *checker) pathOf(name string) finding.Path { return c.path.Child(cmp.Or(c.keys[name], name)) }

func (c *checker) parse(name string, value any) string {
	path := c.pathOf(name)
	rule, isText := value.(string)
	parsed, err := Parse(rule)
	c.uses[name] = parsed.References()
	if err != nil && layer.HasPasswordInURL(rule) {
		err = errors.New("the cause is not shown, as the rule has a password")
	}
	switch {
	case name == "" || len(strconv.QuoteToASCII(name)) > longestName:
		c.report(finding.Errorf(path, "the name is empty or too long").Fix("Use 1 to %d characters.", longestName-2))
	case !isText:
		c.report(finding.Errorf(path, "a rule must be text").Fix(`Write "@" to allow everyone and "!" to allow no one.`))
	case err != nil:
		c.report(finding.Errorf(path, "the rule cannot be read: %v", err).
			Fix(`Join checks such as role:admin and rule:NAME with "and", "or", "not" and parentheses.`))
	case !layer.HasPasswordInURL(rule):
		c.checkMatches(name, parsed)
	}
	return rule
}

func (c *checker) checkNames(names []string) {
	referred := map[string]bool{}
	for name, uses := range c.uses {
		for _, used := range uses {
			referred[used] = referred[used] || used != name
		}
	}
	successors := map[string][]string{}
	for _, name := range c.ruleNames {
		if was := c.known.Rules[name].OldName; was != "" {
			successors[was] = append(successors[was], name)
		}
	}
	for _, name := range names {
		path := c.pathOf(name)
		rule, known := c.known.Rules[name]
		successor, removed := c.known.RemovedRules[name]
		switch {
		case rule.Deprecated:
			c.report(finding.Warnf(path, "this rule is deprecated").Fix("A later release will ignore it."))
		// oslo.policy falls back to the rule "default" for a name that it does not know.
		case known, name == "default":
		case len(successors[name]) > 0:
			c.report(finding.Warnf(path, "this name is deprecated").Fix("Use %s.", strings.Join(successors[name], " and ")))
		case referred[name], c.keys[name] != name:
		case successor != "":
			c.report(finding.Warnf(path, "this release no longer reads this name").Fix("Use %s.", successor))
		case removed:
			c.report(finding.Warnf(path, "this release no longer has this rule").Fix("Remove it."))
		default:
			c.report(c.unknown(name))
		}
	}
}

// unknown refuses a near miss, because the rule that was meant keeps its default.
func (c *checker) unknown(name string) finding.Finding {
	f := finding.Warnf(c.pathOf(name), "this release has no such rule, and none of yours refers to it")
	if meant, near := finding.NearMiss(name, c.ruleNames); near && !c.known.AllNames().Rules[name] {
		f.Severity = finding.Error
		return f.Fix("Did you mean %s? If the name is right, write it as %s! to insist.", meant, name)
	}
	return f.Fix("%s", c.suggest(name, "Remove it."))
}

func (c *checker) suggest(name, otherwise string) string {
	if closest, found := finding.ClosestSetting(name, c.ruleNames); found {
		return "Did you mean " + closest + "?"
	}
	return otherwise
}

func (c *checker) checkReferences(names []string) {
	for _, name := range names {
		for _, used := range c.uses[name] {
			_, own := c.uses[used]
			if _, known := c.known.Rules[used]; !known && !own {
				c.report(finding.Errorf(c.pathOf(name), "it refers to the rule %q, which is not defined", used).
					Fix("%s", c.suggest(used, "Define that rule beside this one.")))
			}
		}
	}
}

// checkCycles also follows the service's own rules, since they may lead back to a user's rule.
func (c *checker) checkCycles(names []string) {
	var trail []string
	done, position := map[string]bool{}, map[string]int{}
	var visit func(name string)
	visit = func(name string) {
		if done[name] {
			return
		}
		if start, open := position[name]; open {
			c.reportCycle(trail[start:])
			done[name] = true
			return
		}
		position[name], trail = len(trail), append(trail, name)
		uses, own := c.uses[name]
		if !own {
			uses = c.known.Rules[name].Uses
		}
		for _, used := range uses {
			visit(used)
		}
		done[name], trail = true, trail[:len(trail)-1]
	}
	for _, name := range names {
		visit(name)
	}
}

// reportCycle names the cycle from the first of the user's rules in it.
func (c *checker) reportCycle(cycle []string) {
	start := max(0, slices.IndexFunc(cycle, func(name string) bool {
		_, own := c.uses[name]
		return own
	}))
	loop := strings.Join(slices.Concat(cycle[start:], cycle[:start+1]), " -> ")
	c.report(finding.Errorf(c.pathOf(cycle[start]), "the rule refers to itself: %q", loop).
		Fix("Remove one of these references."))
}
