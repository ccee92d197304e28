package disruption

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestPlanSpares(t *testing.T) {
	serving, spare := SpareCandidate{Name: "serving", Enabled: true, Up: true}, SpareCandidate{Name: "spare", Spare: true, Up: true}
	fenced, deadSpare := SpareCandidate{Name: "fenced", Replaced: true}, SpareCandidate{Name: "dead", Spare: true}
	for name, test := range map[string]struct {
		wanted  any
		nodes   []SpareCandidate
		enable  []string
		missing int
	}{
		"none is wanted":             {nil, []SpareCandidate{serving}, nil, 0},
		"one is missing":             {int64(1), []SpareCandidate{serving, serving}, nil, 1},
		"a share":                    {"50%", []SpareCandidate{serving, serving, serving, spare}, nil, 1},
		"there are enough":           {int64(1), []SpareCandidate{serving, spare}, nil, 0},
		"a node is fenced":           {int64(1), []SpareCandidate{fenced, spare}, []string{"spare"}, 0},
		"the field is removed":       {nil, []SpareCandidate{serving, spare}, []string{"spare"}, 0},
		"a spare is down":            {int64(1), []SpareCandidate{serving, deadSpare}, nil, 1},
		"a value of an earlier type": {[]any{"a"}, []SpareCandidate{serving}, nil, 0},
	} {
		plan := Budget{SpareNodes: test.wanted}.PlanSpares(test.nodes)
		if !cmp.Equal(plan.Enable, test.enable, cmpopts.EquateEmpty()) || plan.Missing != test.missing {
			t.Errorf("%s: got %+v", name, plan)
		}
	}
}
