package main

import "testing"

// sweep has two points of four quick trials.
const sweep = `title = "A sweep"
width = "single"
[params]
link = "max(x, -0.4*x)"
noise_var = 0.4
delta = [3, 4]
d = 50
trials = 4
[[panel]]
x = "delta"
y = ["rho_l", "rho_s"]
`

// project returns a new folder with one experiment, called sweep.
func project(t *testing.T, manifest string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "experiments/sweep.toml", manifest)
	return dir
}

func TestSecondRunComputesNothing(t *testing.T) {
	t.Parallel()
	dir := project(t, sweep)
	reproduce(t, dir).expect(t, 0, "8 trials computed, 0 cached")
	first := outputs(t, dir)
	reproduce(t, dir).expect(t, 0, "0 trials computed, 8 cached")
	expectOutputs(t, dir, first)
}
