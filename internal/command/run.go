package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"linspec/internal/compute"
	"linspec/internal/manifest"
	"linspec/internal/schema"
	"linspec/internal/study"
	"linspec/pipeline"
)

// Run computes what is missing, then writes results and figures.
type Run struct {
	Selection
	Budget *time.Duration `placeholder:"2h" help:"Stop trials after this long, with exit 75 and partial figures. The same command goes on from there. With 0, only draw what is cached."`
	Shard  compute.Shard  `placeholder:"I/N" help:"Compute only part I of N, from 1, and write only the cache."`
	Frozen string         `hidden:"" help:"Run the manifests that submit has put in this folder."`
}

// Help adds examples.
func (*Run) Help() string {
	return `Examples:

	reproduce paper
	reproduce fig2 d=10000 trials=100
	reproduce my-sweep.toml --budget 2h --quiet
	reproduce my-sweep.toml --shard 3/8`
}

var errOutOfTime = errors.New("the budget is used up")

// Run carries the command out.
func (c *Run) Run(ctx context.Context, env *Env) error {
	start := time.Now()
	if c.Budget != nil && *c.Budget < 0 {
		return &schema.Mistake{Place: "--budget", Cause: errors.New("give a positive time, such as 2h or 90s")}
	}
	experiments, err := c.experiments(env)
	if err != nil {
		return err
	}
	locks, err := env.takeLocks(experiments, c.Shard)
	if err != nil {
		return err
	}
	defer locks.release()
	env.clearLeftovers(experiments)

	plan := compute.NewPlan(env.cacheDir())
	var samples []*compute.Sample
	var tasks []*pipeline.Task
	for _, e := range experiments {
		if c.Shard.Count > 0 {
			samples = append(samples, study.Trials(plan, e).Samples...)
			continue
		}
		o := &output{Study: study.New(plan, e), env: env, start: start}
		samples = append(samples, o.Samples...)
		tasks = append(tasks, &pipeline.Task{Needs: o.Tasks(), Run: func(ctx context.Context) ([]*pipeline.Task, error) { return nil, o.publish(ctx) }})
	}
	if err := env.loadCache(ctx, plan); err != nil {
		return env.finish(nil, compute.Report{}, err, time.Since(start))
	}

	options := env.options()
	options.Shard, options.Started = c.Shard, locks.follow
	if c.Budget != nil {
		options.Until = start.Add(*c.Budget)
	}
	report, err := env.compute(ctx, plan, options, tasks...)
	if err == nil && report.Missing > 0 && c.Budget != nil && time.Since(start) >= *c.Budget {
		err = fmt.Errorf("%w, with %d trials to go", errOutOfTime, report.Missing)
	}
	return env.finish(samples, report, err, time.Since(start))
}

func (c *Run) experiments(env *Env) ([]*manifest.Experiment, error) {
	if c.Frozen != "" {
		return thaw(c.Frozen)
	}
	return c.load(env)
}

// finish names what failed, gives the last message, and returns the outcome of a run of trials.
func (env *Env) finish(samples []*compute.Sample, report compute.Report, err error, took time.Duration) error {
	stopped := errors.Is(err, errOutOfTime) || errors.Is(err, context.Canceled)
	if err != nil && !stopped && !report.Valid {
		return err
	}
	code, ending := Done, ""
	if err == nil || errors.Is(err, errOutOfTime) { // a signal leaves no time to look through the trials
		env.reportImprecise(samples)
		if env.reportFailures(samples, report) {
			code = Failed
		}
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

func (env *Env) reportImprecise(samples []*compute.Sample) {
	imprecise := slices.DeleteFunc(slices.Clone(samples), func(s *compute.Sample) bool { return !s.Imprecise() })
	if len(imprecise) > 0 {
		env.Console.Warn(fmt.Sprintf("trials: max was reached before stderr at %d of %d points, such as %s", len(imprecise), len(samples), imprecise[0].Point.Settings),
			slog.String("event", "imprecise"), slog.Int("points", len(imprecise)))
	}
}

// maxFailuresNamed bounds the points that are named one by one.
const maxFailuresNamed = 20

func (env *Env) reportFailures(samples []*compute.Sample, report compute.Report) (anyFailed bool) {
	named := map[string]bool{}
	name := func(point *schema.Point, index int, what, flags string) {
		if key := point.TrialKey(); !named[key] { // once for a trajectory, not for each of its steps
			if named[key] = true; len(named) <= maxFailuresNamed {
				replay := fmt.Sprintf("reproduce simulate %s%s --trial %d", point.Settings, flags, index)
				env.Console.Error(fmt.Errorf("%s; replay it with: %s", what, replay), slog.String("event", "failure"), slog.String("replay", replay))
			}
		}
	}
	for _, f := range report.Faults {
		name(f.Point, f.Index, fmt.Sprintf("trial %d could not be run: %v", f.Index, f.Cause), "")
	}
	for _, s := range samples {
		if t := s.TallyIn(report.Shard); t.Failed > 0 {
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
