package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"linspec/internal/compute"
	"linspec/internal/schema"
	"linspec/internal/study"
	"linspec/pipeline"
)

// Run computes what is missing, then writes results and figures.
type Run struct {
	Selection
	Budget time.Duration `placeholder:"2h" help:"Stop after this long, with exit 75 and partial figures. The same command goes on from there."`
	Shard  compute.Shard `placeholder:"I/N" help:"Compute only part I of N, from 1, and write only the cache."`
}

// Help adds examples.
func (*Run) Help() string {
	return `Examples:

	reproduce paper
	reproduce fig2 d=10000 trials=100
	reproduce my-sweep.toml --budget 2h --quiet`
}

var errOutOfTime = errors.New("the budget is used up")

// Run carries the command out.
func (c *Run) Run(ctx context.Context, env *Env) error {
	start := time.Now()
	if c.Budget < 0 {
		return &schema.Mistake{Place: "--budget", Cause: errors.New("give a positive time, such as 2h or 90s")}
	}
	experiments, err := c.load(env)
	if err != nil {
		return err
	}
	plan := compute.NewPlan(env.cacheDir())
	var outputs []*output
	var samples []*compute.Sample
	var tasks []*pipeline.Task
	for _, e := range experiments {
		if c.Shard.Count > 0 {
			samples = append(samples, study.Trials(plan, e).Samples...)
			continue
		}
		o := &output{Study: study.New(plan, e), env: env, start: start}
		outputs, samples = append(outputs, o), append(samples, o.Samples...)
		tasks = append(tasks, &pipeline.Task{Needs: o.Tasks(), Run: func(ctx context.Context) ([]*pipeline.Task, error) { return nil, o.publish(ctx) }})
	}
	if err := env.loadCache(ctx, plan); err != nil {
		return err
	}

	options, limited := env.options(), ctx
	options.Shard, options.Evenly = c.Shard, c.Budget > 0
	if c.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadlineCause(ctx, start.Add(c.Budget), errOutOfTime)
		defer cancel()
	}
	report, err := env.compute(limited, plan, options, tasks...)
	if errors.Is(err, errOutOfTime) && report.Valid {
		for _, o := range outputs {
			if err := o.publish(ctx); err != nil {
				return err
			}
		}
	}
	return env.finish(samples, report, err, time.Since(start))
}

// finish names what failed, gives the last message, and returns the outcome of a run of trials.
func (env *Env) finish(samples []*compute.Sample, report compute.Report, err error, took time.Duration) error {
	stopped := errors.Is(err, errOutOfTime) || errors.Is(err, context.Canceled)
	if err != nil && !stopped && !report.Valid {
		return err
	}
	code, ending := Done, ""
	if env.reportFailures(samples, report.Faults) {
		code = Failed
	}
	switch {
	case stopped:
		code, ending = Unfinished, fmt.Sprintf("; unfinished: %v", err)
	case err != nil:
		code = env.Conclude(err)
	}
	env.Console.Outcome(code == Done, fmt.Sprintf("%d trials computed, %d cached, in %.2f s%s", report.Computed, report.Cached, took.Seconds(), ending),
		slog.String("event", "end"), slog.Int("computed", report.Computed), slog.Int("cached", report.Cached),
		slog.Float64("seconds", took.Seconds()), slog.Int("exit", code))
	if code != Done {
		return Exit(code)
	}
	return nil
}

// maxFailuresNamed bounds the points that are named one by one.
const maxFailuresNamed = 20

func (env *Env) reportFailures(samples []*compute.Sample, faults []compute.Fault) (anyFailed bool) {
	named := map[string]bool{}
	name := func(point *schema.Point, index int, what, flags string) {
		if key := point.TrialKey(); !named[key] { // once for a trajectory, not for each of its steps
			if named[key] = true; len(named) <= maxFailuresNamed {
				replay := fmt.Sprintf("reproduce simulate %s%s --trial %d", point.Settings, flags, index)
				env.Console.Error(fmt.Errorf("%s; replay it with: %s", what, replay), slog.String("event", "failure"), slog.String("replay", replay))
			}
		}
	}
	for _, f := range faults {
		name(f.Point, f.Index, fmt.Sprintf("trial %d could not be run: %v", f.Index, f.Cause), "")
	}
	for _, s := range samples {
		if t := s.Tally(); t.Failed > 0 {
			flags := ""
			for _, q := range schema.QuantitiesIn(s.Measured()[len(s.Point.Method.Measured):]) {
				flags += " --measure " + q.Name
			}
			name(s.Point, t.FirstFailed, fmt.Sprintf("%d of %d trials failed, the first as %s", t.Failed, t.Done, t.FirstStatus), flags)
		}
	}
	if len(named) > maxFailuresNamed {
		env.Console.Error(fmt.Errorf("trials failed at %d more points", len(named)-maxFailuresNamed))
	}
	return len(named) > 0
}
