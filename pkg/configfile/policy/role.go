package policy

import (
	"cmp"
	"fmt"
	"strings"
)

// Role has the rules that a chart changes for one Keystone role. Each rule has the service's own check, which the policy file
// must repeat, because oslo.policy cannot refer to a rule's default.
type Role struct {
	Name string `json:"name"`
	// Allow has the rules that the role passes, and Deny has those that it fails.
	Allow map[string]string `json:"allow"`
	Deny  map[string]string `json:"deny"`
}

// addTo changes the user's rules, by name.
func (r Role) addTo(rules map[string]string) {
	for format, defaults := range map[string]map[string]string{"(%s) or role:%s": r.Allow, "(%s) and not role:%s": r.Deny} {
		for name, check := range defaults {
			if given, isGiven := rules[name]; isGiven {
				// An empty rule allows everyone.
				check = cmp.Or(strings.TrimSpace(given), "@")
			}
			rules[name] = fmt.Sprintf(format, check, r.Name)
		}
	}
}
