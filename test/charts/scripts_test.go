package charts

import (
	"os"
	"os/exec"
	"testing"
)

// TestScripts covers the Python that charts mount into their pods, as far as it runs without its service.
func TestScripts(t *testing.T) {
	command := exec.CommandContext(t.Context(), "oslo-python", "-B", "testdata/scripts.py")
	command.Env = append(os.Environ(), "PYTHONPATH="+root+"/charts/library/files:"+root+"/charts/horizon/files:"+root+"/charts/tempest/files:"+root+"/charts/aodh/files")
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
