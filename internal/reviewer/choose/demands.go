package choose

import (
	"slices"
	"strconv"

	"github.com/agy-review/agy-review/internal/config"
)

// Demands returns the settings with which a review meets the gate's policy. Where
// those in force will do, it gives them again.
func Demands(policy config.Policy, signed bool, s config.Settings) config.Layer {
	var layer config.Layer
	if len(policy.AllowedModels) > 0 {
		inUse := RouteOf(s)
		index := slices.IndexFunc(policy.AllowedModels, func(recorded string) bool {
			name, model := SplitModel(recorded)
			return name == inUse.Reviewer && model == inUse.Model
		})
		name, model := SplitModel(policy.AllowedModels[max(index, 0)])
		if name != inUse.Reviewer || name != Names()[0] {
			layer = append(layer, config.Value{Key: "reviewer", Text: name})
		}
		layer = append(layer, config.Value{Key: "model", Text: model})
	}
	if policy.RequireSeals {
		spacing := s.SealBytes
		if !policy.AllowsSpacing(spacing) {
			spacing = config.DefaultSealBytes
		}
		layer = append(layer, config.Value{Key: "seal_bytes", Text: strconv.Itoa(spacing)})
	}
	if signed {
		layer = append(layer, config.Value{Key: "sign", Text: "true"})
	}
	return layer
}
