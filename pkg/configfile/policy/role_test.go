package policy_test

import (
	"testing"

	"github.com/windlass-operator/windlass/pkg/configfile/optionschema"
	"github.com/windlass-operator/windlass/pkg/configfile/policy"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestARoleIsAddedToTheUsersRulesAndToTheDefaults(t *testing.T) {
	role := policy.Role{Name: "node", Allow: map[string]string{"get": "role:admin", "list": "role:admin", "open": "!"}, Deny: map[string]string{"admin": "is_admin:True"}}
	text, _ := policy.Render(&optionschema.Schema{NotGenerated: true}, nil, map[string]any{"list": "role:a or role:b", "open": ""}, role)
	testkit.Equal(t, "the file", text, `"admin": "(is_admin:True) and not role:node"
"get": "(role:admin) or role:node"
"list": "(role:a or role:b) or role:node"
"open": "(@) or role:node"
`)
}
