// Package methods lists the estimation methods.
package methods

import (
	"linspec/internal/maths/bayes"
	"linspec/internal/maths/combine"
	"linspec/internal/maths/firstorder"
	"linspec/internal/maths/model"
	"linspec/internal/maths/power"
	"linspec/internal/maths/rankone"
)

// All holds every method. Two may share a name if they are for different problems.
var All = []*model.Method{
	&combine.Method,
	&rankone.PCA,
	&bayes.Method,
	&power.Method,
	&firstorder.GAMP,
	&firstorder.AMP,
	&firstorder.MessagePassing,
	&firstorder.General,
}
