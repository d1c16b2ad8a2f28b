package combine

import (
	"math"

	"linspec/internal/maths/arena"
	"linspec/internal/maths/matrix"
)

// Steps forecasts the Lanczos steps of a trial: the typical number, and one that few trials exceed.
//
// The error falls like exp(−2k·√(gap/width)). The gap is the spike's, but no
// less than the spacing at the edge of the bulk, about width·d^(−2/3), and
// there it varies from trial to trial.
func (s *Simulator) Steps() (typical, generous int) {
	if s.pair.Tau == 0 {
		return 0, 0
	}
	var mean, square, lowest float64
	for i, t := range s.pair.Spectral {
		w := s.pair.Table.W0[i]
		mean, square = mean+w*t, square+w*t*t
		if w*float64(s.spec.N()) > 0.01 {
			lowest = min(lowest, t)
		}
	}
	delta := s.spec.Delta
	width := s.limits.Lambda1 - min(delta*mean-2*math.Sqrt(delta*square), lowest+max(delta*mean, 0))
	gap := s.limits.Lambda1 - s.limits.Lambda2
	if s.second {
		gap = 0
	}
	spacing := min(width, 2*s.limits.Lambda2+width/20) * math.Pow(float64(s.spec.D), -2.0/3)
	steps := func(gap float64) int {
		return int(min(3+4*math.Sqrt(width/gap), float64(min(s.spec.D, s.spec.N()+2, s.MaxSteps))))
	}
	return steps(gap + spacing), steps(max(0.8*gap-2*spacing, 0)+spacing/3) + 2
}

// Cost forecasts a trial.
func (s *Simulator) Cost() matrix.Cost {
	typical, generous := s.Steps()
	n, d := s.spec.N(), s.spec.D
	engine, vectors := s.spec.Ensemble().RotatedCost, 0
	if s.spec.Engine == matrix.Dense {
		engine, vectors = s.spec.Ensemble().Cost, generous+8
	}
	cost := matrix.Cost{Seconds: engine(typical).Seconds + 5e-6 + 5e-9*float64(n), Bytes: engine(generous).Bytes}
	if !s.spec.Prior.IsGaussian() {
		cost.Seconds += 15e-9 * float64(d*len(s.spec.Prior.Components))
		vectors += 8
	}
	cost.Bytes += 3*arena.VectorBytes(n) + int64(vectors)*arena.VectorBytes(d)
	return cost
}
