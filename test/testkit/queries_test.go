package testkit

import "testing"

func TestSelectorsLeaveOutLabelsAndFunctions(t *testing.T) {
	got := Selectors(
		`max by (namespace, physical_network) (ovn_gateway_up) == 0`,
		`max_over_time(job_runs{job_name="sync"}[5m]) * on (job_name) group_left (node_name) job_info`)
	Equal(t, "selectors", got, []string{"job_info", `job_runs{job_name="sync"}`, "ovn_gateway_up"})
}
