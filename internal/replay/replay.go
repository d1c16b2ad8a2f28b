// Package replay finds out whether stored results are what this program gives
// for a manifest. It reads no cache, and writes nothing.
package replay

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"linspec/internal/compute"
	"linspec/internal/manifest"
	"linspec/internal/results"
	"linspec/internal/study"
)

// Replay is the outcome for one experiment.
type Replay struct {
	Files []File
	// Stored and Points hold the results as they were found. Stored is nil if they cannot be read.
	Stored *results.Results
	Points []*Point
	Work   compute.Report
}

// Match returns that of the worst file.
func (r *Replay) Match() (worst Match) {
	for _, f := range r.Files {
		worst = max(worst, f.Match)
	}
	return worst
}

// Run recomputes the theory of the results in dir, and as many of their trials as are forecast to take the given seconds.
func Run(ctx context.Context, e *manifest.Experiment, dir string, seconds float64, options compute.Options) (*Replay, error) {
	r, plan := new(Replay), compute.NewPlan("")
	s := study.New(plan, e)
	for _, sample := range s.Samples {
		optional := len(sample.Measured()) > len(sample.Point.Method.Measured)
		r.Points = append(r.Points, &Point{Point: sample.Point, Optional: optional, sample: sample, needs: sample.StoppingRule()})
	}
	trials := readTrials(dir, r.Points)
	err := pick(r.Points, seconds, results.Digest(filepath.Join(dir, results.TrialsFile)))
	if err != nil {
		return nil, err
	}
	if r.Work, err = plan.Run(ctx, options); err != nil {
		return nil, err
	}
	for _, fault := range r.Work.Faults {
		trials.find(Different, "%s could not be run: %v", trialLabel(fault.Index, fault.Point.Settings), fault.Cause)
	}
	foreign := compareTrials(&trials, r.Points)
	r.Files = []File{compareManifest(e, dir), trials}

	fresh := s.Results()
	fresh.Summary = nil
	for _, p := range r.Points {
		p.Theory = p.sample.Theory.Limits()
		fresh.Summary = append(fresh.Summary, results.Summarise(p.Settings, p.sample.Measured(), p.Outcomes, &p.Theory.Values)...)
	}
	stored, err := results.Read(dir)
	if err != nil {
		r.Files = append(r.Files, File{Name: "tables", Match: Different, Findings: []string{err.Error()}})
		return r, nil //nolint:nilerr // results that cannot be read are a finding
	}
	r.Stored = stored
	r.Files = append(r.Files, compareSummaries(stored.Summary, fresh.Summary, foreign), compareTheory(e, stored.Theory, fresh.Theory, foreign))
	if len(stored.Shapes)+len(fresh.Shapes) > 0 {
		r.Files = append(r.Files, compareShapes(stored.Shapes, fresh.Shapes, foreign))
	}
	if notes := s.Notes(); !slices.Equal(stored.Notes, notes) {
		r.Files = append(r.Files, File{Name: results.NotesFile, Match: Different, Findings: []string{fmt.Sprintf("it says %q, but should say %q", stored.Notes, notes)}})
	}
	return r, nil
}

// compareManifest allows the manifest that is stored with the results to differ in what shapes no number.
func compareManifest(e *manifest.Experiment, dir string) File {
	f := File{Name: results.ManifestFile}
	text, err := os.ReadFile(filepath.Join(dir, f.Name))
	if err == nil && bytes.Equal(text, e.Resolved) {
		return f
	}
	var stored *manifest.Experiment
	if err == nil {
		stored, err = manifest.Parse(f.Name, text, manifest.Overrides{})
	}
	if err != nil {
		f.find(Different, "%v", err)
		return f
	}
	was, now := requests(stored), requests(e)
	for i := range max(len(was), len(now)) {
		if a, b := at(was, i), at(now, i); a != b {
			f.find(Different, "it has %s where the manifest has %s; `reproduce run` brings the results up to date", a, b)
			return f
		}
	}
	f.find(WithinTolerance, "the manifest has changed since the run, but only in wording, layout or claims")
	return f
}

func at(requests []string, i int) string {
	if i < len(requests) {
		return requests[i]
	}
	return "nothing"
}

// requests lists all that an experiment asks to have computed.
func requests(e *manifest.Experiment) (all []string) {
	for _, panel := range e.Panels {
		for _, s := range panel.Series {
			for _, p := range s.Grid {
				request := fmt.Sprintf("%s at %s in panel %d", s.Subject, p.Settings, panel.Number)
				if s.Markers && panel.X != nil {
					request += fmt.Sprintf(" with %d trials", p.Trials)
				}
				if s.Markers && p.StdErr > 0 {
					request += fmt.Sprint(" or a standard error of ", p.StdErr)
				}
				all = append(all, request)
			}
		}
	}
	return all
}
