package coverage

import (
	"context"
	"path"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/text"
)

// A Policy is the [gate] table at the tip of the base.
type Policy struct {
	config.Policy
	Config      config.Layer // all of the config that it came from
	SignersFile string       // the path of the allowed-signers file
	// Verify says which allowed signer signed some data, or why none did. It is nil
	// if no signature is asked for.
	Verify func(ctx context.Context, data, signature []byte) (sign.Verification, error)
	Notes  []string
}

// ReadPolicy returns the policy that a change is held to. One that is broken stops
// every change but the one that may mend it.
func ReadPolicy(ctx context.Context, repo *git.Repo, change *capture.Change) (Policy, error) {
	tip := repo.Tree(change.BaseTip.Tree)
	layer, err := capture.ReadConfig(ctx, tip)
	policy := Policy{Policy: config.Resolve(layer).Gate, Config: layer}
	mendsConfig := change.Files.Find(config.FileName) != nil
	if err != nil {
		broken := fault.From(ctx, err)
		if broken.Code != fault.BadConfig || !mendsConfig {
			return Policy{}, fault.New(broken.Code, "at the tip of the base, %v", broken).Try("%s; a change that mends the file is gated as usual", broken.Hint)
		}
		policy.Notes = append(policy.Notes, "the base's config is broken, so only the readable keys of its policy apply")
	}
	if policy.AllowedSigners == "" {
		return policy, nil
	}

	policy.SignersFile = path.Clean(policy.AllowedSigners)
	data, found, err := tip.ReadFile(ctx, policy.SignersFile, config.MaxBytes)
	switch {
	case err != nil:
		return Policy{}, err
	case !found && (mendsConfig || change.Files.Find(policy.SignersFile) != nil):
		policy.Notes = append(policy.Notes, "the base lacks its allowed-signers file, so no signature is checked on this change, which may mend that")
		return policy, nil
	case !found:
		return Policy{}, fault.New(fault.BadConfig, "the policy's allowed_signers file, %s, is not in the base", text.Path(policy.SignersFile)).
			Try("add the file, or correct the path; that change is gated without signatures")
	}
	allowed, err := text.Decode(data)
	if err != nil {
		allowed = string(data) // keys are ASCII, and ssh-keygen takes any bytes around them
	}
	policy.Verify = func(ctx context.Context, data, signature []byte) (sign.Verification, error) {
		return sign.Verify(ctx, allowed, data, signature)
	}
	return policy, nil
}

// LikelyPolicy returns what the gate would most likely ask of a review of any
// change: the policy at the tip of its base, else of the trunk, else of its old side.
func LikelyPolicy(ctx context.Context, repo *git.Repo, change *capture.Change) config.Policy {
	tip := change.BaseTip
	if tip.ID == "" {
		_, tip, _ = capture.Trunk(ctx, repo) // an error leaves the old side
	}
	if tip.ID == "" {
		return config.Resolve(change.Config).Gate
	}
	layer, _ := capture.ReadConfig(ctx, repo.Tree(tip.Tree)) // what can be read of it applies
	return config.Resolve(layer).Gate
}
