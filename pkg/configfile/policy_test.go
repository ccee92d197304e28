package configfile_test

import (
	"testing"

	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/configfile"
	"github.com/windlass-operator/windlass/pkg/configfile/optionschema"
	policyfile "github.com/windlass-operator/windlass/pkg/configfile/policy"
)

func TestPolicy(t *testing.T) {
	syntax := func(cause string) expectation {
		return refused("spec.policy.owner: the rule cannot be read: " + cause +
			`. Join checks such as role:admin and rule:NAME with "and", "or", "not" and parentheses.`)
	}
	for rules, want := range map[string]expectation{
		``:          writes("# The service's own rules apply.\n{}"),
		`owner: ""`: writes(`"owner": ""`),

		`owner: "not (role:a OR ! )\nand 'x':%(y)s"`: writes(`"owner": "not (role:a OR ! )\nand 'x':%(y)s"`),
		`mine: "@", owner: "rule:mine"`:              writes(`"mine": "@"`),

		`owner: " "`:                  syntax(`a check is missing at its end`),
		`owner: "role:a or"`:          syntax(`a check is missing at its end`),
		`owner: "role:a or and @"`:    syntax(`a check is missing before "and"`),
		`owner: "role:a role:b"`:      syntax(`"and" or "or" is missing before "role:b"`),
		`owner: "role:a (role:b)"`:    syntax(`"and" or "or" is missing before "("`),
		`owner: "(role:a"`:            syntax(`a "(" is not closed`),
		`owner: "role:a)"`:            syntax(`a ")" has no "("`),
		`owner: "()"`:                 syntax(`a check is missing before ")"`),
		`owner: admin`:                syntax(`"admin" is not a check of the form KIND:VALUE`),
		`owner: "'role:a'"`:           syntax(`'role:a' is quoted text, not a check`),
		`owner: "user_id:%(user_id)"`: syntax(`"user_id:%(user_id" has a % that is not part of %(NAME)s or %%`),
		`owner: true`:                 refused(`spec.policy.owner: a rule must be text. Write "@" to allow everyone and "!" to allow no one.`),

		`owner: "rol:admin"`:                         refused(`spec.policy.owner: nobody passes the check "rol:admin": this service's credentials have no field "rol". Did you mean role?`),
		`owner: "role:a or role:b,c"`:                warned(`spec.policy.owner: nobody passes the check "role:b,c": it is compared as one value. Write a check for each value, and join them with "or" or "and".`),
		`owner: "role:a and is_admin_project:true"`:  refused(`spec.policy.owner: nobody passes the check "is_admin_project:true": the field is compared with Python's True or False. Start the value with a capital letter.`),
		`owner: "user_id:$(user_id)s"`:               refused(`spec.policy.owner: nobody passes the check "user_id:$(user_id)s": its value is compared as it stands. Write a field of the target as %(NAME)s.`),
		`owner: "shoe_size:9"`:                       warned(`spec.policy.owner: nobody passes the check "shoe_size:9": this service's credentials have no field "shoe_size". Check a role, or an ID such as project_id.`),
		`owner: "role:a and not (role:b or role:a)"`: refused(`spec.policy.owner: nobody can pass this rule, since it contradicts itself. Correct it, or write "!" to allow no one.`),
		`owner: "role:a and not role:b or token.project.name:c and system_scope:all"`: writes(),

		`owner: "rule:admin_requird"`:               refused(`spec.policy.owner: it refers to the rule "admin_requird", which is not defined. Did you mean admin_required?`),
		`owner: "rule:owner"`:                       refused(`spec.policy.owner: the rule refers to itself: "owner -> owner". Remove one of these references.`),
		`owner: "rule:admin_or_owner"`:              refused(`spec.policy.owner: the rule refers to itself: "owner -> admin_or_owner -> owner". Remove one of these references.`),
		`"identity:get_usr": "@"`:                   refused(`spec.policy.identity:get_usr: this release has no such rule, and none of yours refers to it. Did you mean identity:get_user? If the name is right, write it as identity:get_usr! to insist.`).with(`"identity:get_usr": "@"`),
		`"identity:get_usr!": "@"`:                  writes(`"identity:get_usr": "@"`),
		`default: "!"`:                              writes(),
		`"identity:get_grant_plan": "@"`:            warned(`spec.policy.identity:get_grant_plan: this release has no such rule, and none of yours refers to it. Remove it.`),
		`"identity:set_user": "@"`:                  warned(`spec.policy.identity:set_user: this release has no such rule, and none of yours refers to it. Did you mean identity:get_user?`),
		`owners: "@", owner: "rule:owners"`:         writes(`"owners": "@"`),
		`mine: "@", mine!: "!", owner: "rule:mine"`: refused(`spec.policy.mine!: the rule is also given without the !. Remove one of the two.`),
		`"identity:revocation_list": "@"`:           warned(`spec.policy.identity:revocation_list: this rule is deprecated. A later release will ignore it.`),
	} {
		want.run(t, rules, policy(t, rules), configfile.Value{})
	}
}

func TestARuleThatNeedsARefusedScope(t *testing.T) {
	for rule, want := range map[string]expectation{
		"role:reader and system_scope:all":                 warned("spec.policy.os_compute_api:os-hypervisors:list: nobody passes this rule: it needs the system scope, which the service refuses for this request. Check a role without system_scope."),
		"role:admin or (role:reader and system_scope:all)": writes(),
	} {
		want.run(t, rule, parse(t, `{format: policy, schema: nova/2025.1, user: {path: spec.policy, options: {"os_compute_api:os-hypervisors:list": "`+rule+`"}}}`), configfile.Value{})
	}
}

func TestPolicyNamesOfOtherReleases(t *testing.T) {
	known := &optionschema.Schema{
		Rules:        map[string]optionschema.Rule{"get": {OldName: "read"}, "list": {OldName: "read"}},
		RemovedRules: map[string]string{"show": "get", "purge": ""},
	}
	for name, want := range map[string]string{
		"read":  "p.read: this name is deprecated. Use get and list.",
		"show":  "p.show: this release no longer reads this name. Use get.",
		"purge": "p.purge: this release no longer has this rule. Remove it.",
	} {
		text, findings := policyfile.Render(known, finding.Path{"p"}, map[string]any{name: "@"}, policyfile.Role{})
		warned(want).check(t, configfile.File{Text: text}, findings)
	}
}
