package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agy-review/agy-review/receipt"
)

// UnknownModel is what a receipt records when the reviewer chose the model.
const UnknownModel = "unknown"

// clockSkew is how far ahead of this machine's clock a receipt may be dated.
const clockSkew = 10 * time.Minute

// A Policy is the [gate] table.
type Policy struct {
	AllowedSigners string
	AllowedModels  []string
	MaxAge         time.Duration
	RequireSeals   bool
	SingleReview   bool
	Advisory       bool
}

// Refuses returns why the policy does not accept a receipt, or nil. It does not
// look at the signature.
func (p Policy) Refuses(r receipt.Receipt, now time.Time) error {
	switch {
	case !p.AllowsModel(r.Model):
		return fmt.Errorf("its model is %s, and the policy allows %s", r.Model, strings.Join(p.AllowedModels, ", "))
	case !p.AllowsSpacing(r.Delivery.SealBytes):
		return fmt.Errorf("the policy requires a seal at least every %d bytes", DefaultSealBytes)
	case p.MaxAge > 0 && now.Sub(r.Time) > p.MaxAge:
		return errors.New("it is older than the policy's max_age")
	case p.MaxAge > 0 && r.Time.Sub(now) > clockSkew:
		return errors.New("it is dated in the future")
	}
	return nil
}

// AllowsModel reports whether a review by a model can count.
func (p Policy) AllowsModel(model string) bool {
	return len(p.AllowedModels) == 0 || model != UnknownModel && slices.Contains(p.AllowedModels, model)
}

// AllowsSpacing reports whether a review with a spacing of seals can count.
func (p Policy) AllowsSpacing(sealBytes int) bool {
	return !p.RequireSeals || 0 < sealBytes && sealBytes <= DefaultSealBytes
}
