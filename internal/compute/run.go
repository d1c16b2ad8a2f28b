package compute

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"linspec/internal/machine"
	"linspec/internal/maths/arena"
	"linspec/internal/maths/matrix"
	"linspec/internal/schema"
	"linspec/pipeline"
)

// Options shapes a run.
type Options struct {
	Jobs   int
	Memory int64 // for the whole process
	Shard  Shard
	// Evenly runs the first trials of every point before the later ones of any.
	Evenly bool
	// Survey computes theory and costs, but runs no trial and saves nothing.
	Survey bool
	// Started is called once all input has proved valid, before the first trial.
	Started func(*Progress)
}

// Progress is how far a run is. It may be read while the run goes on.
type Progress struct {
	Planned, Done atomic.Int64 // trials
	// The same, as forecast microseconds on one core.
	PlannedCost, DoneCost atomic.Int64
	// Busy is the time that trials have really taken, summed over cores, in nanoseconds.
	Busy atomic.Int64
}

// Fault is a trial that could not be run to an outcome.
type Fault struct {
	Point *schema.Point
	Index int
	Cause error
}

// Report says what a run did.
type Report struct {
	Valid            bool // theory is complete, and trials could start
	Computed, Cached int
	Busy             time.Duration
	Faults           []Fault // the first of each point
}

// flushEvery bounds the finished work that a kill can lose.
const flushEvery = time.Second

type runner struct {
	Options
	plan     *Plan
	pool     int64 // the memory that trials share
	progress Progress
	batch    float64 // seconds

	mu       sync.Mutex
	mistakes []error
	faults   map[*source]Fault
	valid    bool
}

// Run computes what is missing, then runs the given tasks, which may need those
// of samples. No trial starts unless all theory succeeds and every trial fits in
// memory; otherwise the error joins a schema.Mistake for each cause. However the
// run ends, all finished work is saved.
func (p *Plan) Run(ctx context.Context, options Options, then ...*pipeline.Task) (Report, error) {
	r := &runner{Options: options, plan: p, faults: map[*source]Fault{}}
	p.deal()
	if err := r.setAside(); err != nil {
		return Report{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var flusher sync.WaitGroup
	if !r.Survey {
		flusher.Go(func() { r.flushUntilDone(ctx, cancel) })
	}
	err := pipeline.Run(ctx, pipeline.Resources{Jobs: r.Jobs, Bytes: r.pool}, r.graph(then)...)
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	cancel(nil)
	flusher.Wait()
	if !r.Survey && r.valid {
		if flushErr := p.cache.Flush(); flushErr != nil {
			err = flushErr
		}
	}

	report := Report{Valid: r.valid, Computed: int(r.progress.Done.Load()), Busy: time.Duration(r.progress.Busy.Load())}
	if r.valid {
		report.Cached = -report.Computed
		for _, w := range p.Backlog(r.Shard) {
			report.Cached += w.Cached
			if fault, ok := r.faults[w.source]; ok {
				report.Faults = append(report.Faults, fault)
			}
		}
	}
	return report, err
}

func (r *runner) flushUntilDone(ctx context.Context, fail context.CancelCauseFunc) {
	for tick := time.Tick(flushEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if err := r.plan.cache.Flush(); err != nil {
				fail(err)
			}
		}
	}
}

// setAside keeps memory for the program and for the records, twice over for the garbage collector.
func (r *runner) setAside() error {
	trials, bytes := 0, int64(48<<20)
	for _, s := range r.plan.sources {
		most := 0
		for _, sample := range s.samples {
			most = max(most, sample.most()-sample.first)
		}
		trials += most
		bytes += 2 * int64(most) * int64(32+8*(s.point.Spec.T+1)*float64(1+len(s.quantities)))
	}
	switch r.pool = r.Memory - r.Memory/50 - bytes; {
	case trials > schema.MaxTrials:
		return &schema.Mistake{Cause: fmt.Errorf("trials: the run has %d trials; the limit is %d", trials, schema.MaxTrials)}
	case r.pool <= 0:
		return &schema.Mistake{Cause: fmt.Errorf("trials: the results of %d trials need %s of memory, but the limit is %s",
			trials, machine.Size(bytes), machine.Size(r.Memory))}
	}
	return nil
}

// graph returns: theory and costs → a gate → trials → the caller's tasks.
func (r *runner) graph(then []*pipeline.Task) []*pipeline.Task {
	var theory, costs, later []*pipeline.Task
	gate := new(pipeline.Task)
	for _, item := range r.plan.items {
		switch {
		case item.Values() != nil:
		case item.trial == nil:
			theory = append(theory, r.checked(item.seconds, func(ctx context.Context) error { return item.run(ctx, nil) }))
		default:
			task := &pipeline.Task{Needs: []*pipeline.Task{gate}, Run: nothing}
			costs = append(costs, r.checked(0, func(context.Context) error { return r.prepareItem(item, task) }))
			later = append(later, task)
		}
	}
	drawn := &pipeline.Task{Needs: append(later[:len(later):len(later)], gate), Run: nothing}
	theoryDone := &pipeline.Task{Needs: theory, Run: func(context.Context) ([]*pipeline.Task, error) { return nil, errors.Join(r.mistakes...) }}
	for _, s := range r.plan.sources {
		if !s.optional {
			costs = append(costs, r.checked(0, func(context.Context) error { return r.prepare(s) }))
			s.task.Needs, s.task.Round = []*pipeline.Task{gate}, -1
			s.task.Run = func(context.Context) ([]*pipeline.Task, error) { return r.advance(s, true), nil }
			later = append(later, s.task)
		}
	}
	for _, task := range costs {
		task.Needs = []*pipeline.Task{theoryDone}
	}
	gate.Needs = append(costs[:len(costs):len(costs)], theoryDone)
	gate.Run = func(context.Context) ([]*pipeline.Task, error) { return nil, r.open() }
	for _, task := range then {
		task.Needs, task.Round = append(task.Needs, drawn), -1
	}
	all := append(append(theory, costs...), theoryDone, gate)
	if r.Survey {
		return all
	}
	return append(append(append(all, later...), drawn), then...)
}

func nothing(context.Context) ([]*pipeline.Task, error) { return nil, nil }

// checked returns a task that notes a user's mistake and lets the others go on, so that all are found.
func (r *runner) checked(seconds float64, run func(context.Context) error) *pipeline.Task {
	return &pipeline.Task{Seconds: seconds, Run: func(ctx context.Context) ([]*pipeline.Task, error) {
		err := run(ctx)
		if mistake := (*schema.Mistake)(nil); !errors.As(err, &mistake) {
			return nil, err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.mistakes = append(r.mistakes, err)
		return nil, nil
	}}
}

func (i *Item) run(ctx context.Context, mem *arena.Arena) error {
	values, err := i.compute(ctx, mem)
	if err == nil {
		i.store(values)
	}
	return err
}

func (r *runner) prepareItem(item *Item, task *pipeline.Task) error {
	cost, err := r.cost(item.trial, false)
	task.Seconds, task.Bytes = cost.Seconds, min(2*cost.Bytes+16*arena.VectorBytes(item.trial.Spec.D), r.pool)
	task.Run = func(ctx context.Context) (_ []*pipeline.Task, err error) {
		mem, err := arena.New(ctx, task.Bytes)
		if err != nil {
			return nil, err
		}
		defer mem.Close()
		abandoned := mem.Run(func() { err = item.run(ctx, mem) })
		return nil, errors.Join(abandoned, err)
	}
	return err
}

// prepare finds the cost of a source that has trials to run.
func (r *runner) prepare(s *source) (err error) {
	for _, w := range s.backlog(r.Shard) {
		if len(w.Missing) > 0 || s.adaptive() {
			if w.source.cost, err = r.cost(w.Point, w.source.optional); err != nil {
				return err
			}
			r.progress.PlannedCost.Add(int64(len(w.Missing)) * microseconds(w.source.cost))
			r.progress.Planned.Add(int64(len(w.Missing)))
		}
	}
	return nil
}

func microseconds(c matrix.Cost) int64 { return int64(c.Seconds*1e6) + 1 }

// Forecast returns the cost of one trial. It depends on the point alone, not on the machine.
func Forecast(point *schema.Point, optional bool) (matrix.Cost, error) {
	simulator, err := point.Method.Simulator(point.Spec, optional)
	if err != nil {
		return matrix.Cost{}, point.Blame(err)
	}
	return simulator.Cost(), nil
}

func (r *runner) cost(point *schema.Point, optional bool) (matrix.Cost, error) {
	cost, err := Forecast(point, optional)
	if err != nil {
		return cost, err
	}
	if cost.Bytes > r.pool && !r.Survey {
		d, _ := point.Settings.Get(schema.Dimension.Name)
		return cost, &schema.Mistake{Place: d.Place, Cause: fmt.Errorf("a trial at %s needs %s of memory, but the limit is %s, of which %s is for trials; lower d",
			point.Settings, machine.Size(cost.Bytes), machine.Size(r.Memory), machine.Size(r.pool))}
	}
	return cost, nil
}

// open lets trials start if nothing was wrong. A batch is long enough to hide
// its overhead, and short enough that the cores finish together.
func (r *runner) open() error {
	if len(r.mistakes) > 0 {
		return errors.Join(r.mistakes...)
	}
	seconds := float64(r.progress.PlannedCost.Load()) / 1e6
	r.batch, r.valid = max(min(seconds/float64(32*r.Jobs), 0.25), 0.004, seconds/50_000), true
	if r.Started != nil {
		r.Started(&r.progress)
	}
	return nil
}
