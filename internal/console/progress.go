package console

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"linspec/internal/compute"
)

// Duration words a rough time.
func Duration(seconds float64) string {
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", max(seconds, 0.1))
	case seconds < 100:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 100*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

// Follow shows a run's progress until stop is called: a bar on a terminal, and
// else a line after each further tenth, if that took long.
func (c *Console) Follow(p *compute.Progress) (stop func()) {
	if c.quiet || p.Planned.Load() == 0 {
		return func() {}
	}
	start := time.Now()
	share := func() float64 { return float64(p.DoneCost.Load()) / float64(max(p.PlannedCost.Load(), 1)) }
	state := func() string {
		text := fmt.Sprintf("%d of %d trials", p.Done.Load(), p.Planned.Load())
		if done := share(); done > 0 {
			text += ", " + Duration(time.Since(start).Seconds()*(1-done)/done) + " left"
		}
		return text
	}
	lastTime, lastShare := start, 0.0
	update, end := func() {
		if time.Since(lastTime) > 15*time.Second && share() >= lastShare+0.1 {
			lastTime, lastShare = time.Now(), share()
			c.Info(state(), slog.String("event", "progress"), slog.Int64("done", p.Done.Load()), slog.Int64("planned", p.Planned.Load()))
		}
	}, func() {}
	if c.terminal {
		update, end = c.bar(share, state)
	}

	done := make(chan struct{})
	var follower sync.WaitGroup
	follower.Go(func() {
		defer end()
		for tick := time.Tick(100 * time.Millisecond); ; update() {
			select {
			case <-done:
				return
			case <-tick:
			}
		}
	})
	return func() { close(done); follower.Wait() }
}

func (c *Console) bar(share func() float64, state func() string) (update, end func()) {
	const steps = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	plain := c.out
	container := mpb.New(mpb.WithOutput(plain), mpb.WithWidth(40), mpb.WithRefreshRate(100*time.Millisecond))
	bar := container.AddBar(steps+1, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return state() })))
	c.out = container // lines go above the bar
	return func() { bar.SetCurrent(int64(steps * min(share(), 1))) }, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		bar.Abort(true)
		container.Wait()
		c.out = plain
	}
}
