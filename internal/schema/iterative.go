package schema

import (
	"linspec/internal/chart"
	"linspec/internal/maths/model"
)

var iterativeParameters = []*Parameter{
	{
		Name: "snr", Label: "snr", Range: &Range{Min: 0, Max: 1e6}, InFormulas: true, applies: forProblem(model.RankOne),
		Meaning: "The spike's strength in M = (snr/d)·x xᵀ + GOE(d)",
		set:     func(p *Point, v bound) error { p.Spec.SNR = v.Number; return nil },
	},
	{
		Name: "init", Default: "prior", Choices: []string{"prior", "spectral"}, applies: usedByMethod("init"),
		Meaning: "Where an iterative method starts: at the prior mean, or at the spectral estimate",
		set:     func(p *Point, v bound) error { p.Spec.Init = v.Text; return nil },
	},
	{
		Name: "t", Label: "$t$", Range: &Range{Min: 0, Max: 1000, Whole: true, OrInf: true}, applies: usedByMethod("t"),
		Meaning: "The step of an iterative method; in theory, inf gives its fixed point",
		set:     func(p *Point, v bound) error { p.Spec.T = v.Number; return nil },
	},
}

var iterativeQuantities = []*Quantity{
	{
		Name: "overlap", ID: model.Overlap, Label: "Overlap", Axis: "Overlap", Colour: chart.Blue,
		Meaning: "Absolute overlap of the method's estimate with the signal; 0 for a zero estimate",
	},
	{
		Name: "mse", ID: model.MSE, Label: "MSE", Axis: "Mean squared error", Colour: chart.Orange,
		Meaning: "‖x̂ − x‖²/d, with the better sign where the model cannot tell x from −x",
	},
}

var iterativeNotices = []Notice{}
