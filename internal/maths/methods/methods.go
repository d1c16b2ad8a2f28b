// Package methods lists the estimation methods.
package methods

import (
	"linspec/internal/maths/combine"
	"linspec/internal/maths/model"
)

// All holds every method. Two may share a name if they are for different problems.
var All = []*model.Method{
	&combine.Method,
}
