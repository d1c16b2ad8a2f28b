package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestAnOverlappingRunNamesTheHolderAndOthersGoOn(t *testing.T) {
	t.Parallel()
	dir := project(t, endless)
	writeFile(t, dir, "experiments/other.toml", sweep)
	holder := start(t, prepare(t, dir, "sweep", "--jobs", "1"))
	awaitProgress(t, holder, 1)
	name := fmt.Sprintf("process %d on ", holder.Process.Pid)
	reproduce(t, dir, "--quiet").expect(t, 75, "sweep is being run by "+name)

	if s := status(t, dir, "sweep"); len(s.Running) != 1 || s.Running[0].Done == 0 || s.Running[0].Planned != 400000 || s.Running[0].SecondsLeft == 0 {
		t.Errorf("status gave %+v", s)
	}
	if text := succeed(t, dir, "status").stdout; strings.Count(text, "running: "+name) != 1 || !strings.Contains(text, " of 400000 trials, ") {
		t.Errorf("status said:\n%s", text)
	}
	for _, arguments := range [][]string{{"other"}, {"plot", "other"}, {"gc"}} {
		succeed(t, dir, arguments...)
	}
	reproduce(t, dir, "sweep").expect(t, 75, name) // gc has left the lock
	if !holder.kill() || len(status(t, dir, "sweep").Running) > 0 {
		t.Errorf("the holder ended by itself, or is shown after its death:\n%s", holder.wait().stderr)
	}
}

func TestShardsRunSideBySide(t *testing.T) {
	t.Parallel()
	dir := project(t, endless)
	awaitProgress(t, start(t, prepare(t, dir, "--shard", "1/2", "--jobs", "1")), 0)
	reproduce(t, dir, "--shard", "1/2").expect(t, 75, "on shard 1/2")
	reproduce(t, dir, "--shard", "2/2", "--budget", "0").expect(t, 75, "the budget is used up, with 200000 trials to go")
}

func TestRunsWithoutLocksGiveTheRightResults(t *testing.T) {
	t.Parallel()
	manifest := edited("trials = 4", "trials = 200")
	dir := project(t, manifest)
	check(t, os.MkdirAll(dir+"/results/cache/.sweep@.lock", 0o777)) // a folder cannot be opened for locking
	var runs []*process
	for range 4 {
		runs = append(runs, start(t, prepare(t, dir)))
	}
	succeed(t, dir, "gc")
	for _, p := range runs {
		p.wait().expect(t, 0, "running without a lock")
	}
	expectOutputs(t, dir, uninterrupted(t, manifest))
	reproduce(t, dir).expect(t, 0, "0 trials computed, 400 cached")
}

func TestQuietPrintsNothingOnSuccess(t *testing.T) {
	t.Parallel()
	dir := project(t, sweep)
	for _, command := range []string{"run", "gc"} {
		if o := succeed(t, dir, command, "--quiet"); o.stdout+o.stderr != "" {
			t.Errorf("%s printed %q", command, o.stdout+o.stderr)
		}
	}
}

func TestLogsInJSON(t *testing.T) {
	t.Parallel()
	var events []string
	var entry struct {
		Time, Level, Msg, Event string
		Computed                int
	}
	for line := range strings.Lines(succeed(t, project(t, sweep), "--log", "json").stderr) {
		check(t, json.Unmarshal([]byte(line), &entry))
		events = append(events, entry.Event)
	}
	if !slices.Equal(events, []string{"start", "wrote", "end"}) || entry.Computed != 8 || entry.Time == "" || entry.Level != "INFO" {
		t.Errorf("got %v, ending with %+v", events, entry)
	}
}

func TestABudgetLeavesEvenPartialFigures(t *testing.T) {
	t.Parallel()
	dir := project(t, endless)
	inTime(t, func() error {
		reproduce(t, dir, "--budget", "700ms", "--jobs", "1").expect(t, 75, "the budget is used up")
		var counts []int
		for _, row := range table(t, readFile(t, dir, "results/sweep.partial/summary.csv")) {
			count, err := strconv.Atoi(row["count"])
			check(t, err)
			counts = append(counts, count)
		}
		if least, most := slices.Min(counts), slices.Max(counts); least == 0 || most > least*3/2+2 {
			return fmt.Errorf("points have from %d to %d trials", least, most)
		}
		return nil
	})
	files := outputs(t, dir)
	if files["figures/sweep.partial.png"] == "" || files["figures/sweep.png"] != "" || !strings.Contains(files["results/sweep.partial/notes.txt"], "Partial:") {
		t.Error("the outputs are not marked as partial")
	}
}

func TestPartialOutputsNeverReplaceFinishedOnesAndGoAtTheEnd(t *testing.T) {
	t.Parallel()
	dir, more := project(t, sweep), edited("trials = 4", "trials = 9")
	succeed(t, dir)
	finished := readFile(t, dir, "figures/sweep.svg")
	writeFile(t, dir, "experiments/sweep.toml", more)
	reproduce(t, dir, "--budget", "0").expect(t, 75, "0 trials computed, 8 cached", "with 10 trials to go")
	if readFile(t, dir, "figures/sweep.svg") != finished || readFile(t, dir, "figures/sweep.partial.svg") == finished {
		t.Error("the finished figure was replaced, or the partial one is not marked")
	}
	reproduce(t, dir, "--budget", "1h").expect(t, 0, "10 trials computed")
	reproduce(t, dir, "--budget", "0").expect(t, 0, "0 trials computed")
	expectOutputs(t, dir, uninterrupted(t, more))
}

func TestAPrecisionThatIsNotReachedIsPointedOut(t *testing.T) {
	t.Parallel()
	dir := project(t, edited("trials = 4", "trials = {stderr = 1e-6, max = 30}"))
	if text := succeed(t, dir, "status").stdout; !strings.Contains(text, "32 to compute") || !strings.Contains(text, "up to 28 more") {
		t.Errorf("status said:\n%s", text)
	}
	reproduce(t, dir).expect(t, 0, "max was reached before stderr at 2 of 2 points", "60 trials computed")
}
