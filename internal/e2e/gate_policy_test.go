//go:build unix

package e2e

import (
	"os"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

func TestGatePolicy(t *testing.T) {
	t.Parallel()
	dated := func(d time.Duration) func(*world) {
		return func(w *world) {
			w.sh(w.gate(1).Remedy)
			w.gateAlter(w.receipts()[0], func(r map[string]any) { r["time"] = time.Now().Add(d) })
		}
	}
	for _, c := range []struct {
		name, config string
		review       func(*world)
		why          string
	}{
		{"another model", "model = 'standin-low'\n[gate]\nallowed_models = ['standin-high']", func(w *world) { w.review() }, "its model is standin-low"},
		{"an unknown model", "[gate]\nallowed_models = ['standin-high', 'unknown']", func(w *world) { w.review() }, "its model is unknown"},
		{"too old", "[gate]\nmax_age = '1d'", dated(-25 * time.Hour), "max_age"},
		{"from the future", "[gate]\nmax_age = '1d'", dated(time.Hour), "in the future"},
		{"no seals", "seal_bytes = 0\n[gate]\nrequire_seals = true", func(w *world) { w.review() }, "requires a seal"},
		{"wide seals", "[gate]\nrequire_seals = true", func(w *world) { w.review("--seal-bytes", "99999") }, "requires a seal"},
		{"two reviews", "[gate]\nsingle_review = true", func(w *world) {
			w.review()
			w.commit("one")
			w.appendTo("a.go", "// two\n")
			w.review()
		}, "one review of the whole change"},
		{"advisory and ungrounded", "[gate]\nadvisory = true", func(w *world) { w.run(0, "code", "--ungrounded") }, "ungrounded"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t, ".agy-review.toml", c.config)
			w.gateEdit()
			c.review(w)
			contains(t, gateSaid(w.gateMend("a.go never-reviewed")), c.why)
		})
	}
}

func TestGateAdvisoryCountsARework(t *testing.T) {
	t.Parallel()
	w := gateWorld(t, ".agy-review.toml", "[gate]\nadvisory = true")
	w.gateEdit()
	w.saying(rework).review()
	contains(t, w.run(0, "gate").stdout, ": REWORK, model")
}

func TestGateTakesNoRuleFromTheChange(t *testing.T) {
	t.Parallel()
	const strict = "[gate]\nallowed_models = ['standin-high']\n"
	for _, c := range []struct{ name, base, change, failing string }{
		{"policy removed", strict, "rm .agy-review.toml", ".agy-review.toml never-reviewed, a.go never-reviewed"},
		{"exclude added", "", `echo 'exclude = ["*"]' >.agy-review.toml; echo x >>a.go`, ".agy-review.toml never-reviewed, a.go changed-since-review"},
		{"marked generated", "", "echo '* linguist-generated' >.gitattributes; echo x >>a.go", ".gitattributes never-reviewed, a.go changed-since-review"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t, ".agy-review.toml", c.base)
			w.gateEdit()
			w.review()
			w.sh(c.change)
			w.commit("loosen")
			w.gateMend(c.failing)
		})
	}
	t.Run("advisory added", func(t *testing.T) {
		t.Parallel()
		w := gateWorld(t)
		w.write(".agy-review.toml", "[gate]\nadvisory = true\n")
		w.saying(rework).review()
		w.gateMend(".agy-review.toml vetoed")
	})
	t.Run("policy from the tip, exclusions from the merge base", func(t *testing.T) {
		t.Parallel()
		w := gateWorld(t, "long", distinctLines("long", 1000))
		w.gateEdit()
		w.review()
		w.gateAdvance("cp " + w.scratch("exclude = ['a.go']\n"+strict) + " .agy-review.toml")
		w.gateMend("a.go never-reviewed")
	})
	t.Run("a rebased review that the policy refuses", func(t *testing.T) {
		t.Parallel()
		w := gateWorld(t, ".agy-review.toml", strict, "long", distinctLines("long", 1000))
		w.appendTo("long", "last\n")
		w.review()
		w.gateAdvance("sed 1d long >new; mv new long")
		w.git("rebase", "-q", "main")
		contains(t, gateSaid(w.gateMend("long never-reviewed")), "its model is unknown")
	})
}

func TestGateLetsABrokenBaseBeMended(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]string{"syntax": "[gate\n", "no signers file": "[gate]\nallowed_signers = 'signers'\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t, ".agy-review.toml", broken)
			w.gateEdit()
			equal(t, "code", w.gate(2).Error.Code, fault.BadConfig)
			w.write(".agy-review.toml", "[gate]\n")
			w.gateMend(".agy-review.toml never-reviewed, a.go never-reviewed")
		})
	}
}

func TestGateSigners(t *testing.T) {
	t.Parallel()
	key, allowed := gateKey(t, "maintainer@example.com")
	strangersKey, stranger := gateKey(t, "stranger@example.com")
	start := func(t *testing.T, settings string) *world {
		t.Parallel()
		w := gateWorld(t, ".agy-review.toml", settings+"\n[gate]\nallowed_signers = './keys/signers'\n", "keys/signers", allowed)
		w.git("config", "user.signingKey", key)
		return w
	}
	asStranger := func(w *world) *world {
		return w.with("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=user.signingKey", "GIT_CONFIG_VALUE_0="+strangersKey)
	}
	for _, c := range []struct {
		name   string
		review func(*world)
		why    string
	}{
		{"unsigned", func(w *world) { w.review() }, "it is unsigned"},
		{"a stranger's", func(w *world) { asStranger(w).review("--sign") }, "not an allowed one"},
		{"altered", func(w *world) {
			w.gateAlter(w.review("--sign").Receipt.Path, func(r map[string]any) { r["time"] = "2020-01-01T00:00:00Z" })
		}, "altered after signing"},
		{"signed for another purpose", func(w *world) {
			w.expect(0, "ssh-keygen", "-Y", "sign", "-n", "git", "-f", key, w.review().Receipt.Path)
		}, "not an allowed one"},
		{"a damaged signature", func(w *world) { w.write(w.review("--sign").Receipt.Path+".sig", "x") }, "not an allowed one"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := start(t, "")
			w.gateEdit()
			c.review(w)
			contains(t, gateSaid(w.gateMend("a.go never-reviewed")), c.why)
			contains(t, w.run(0, "gate").stdout, "signed by maintainer@example.com")
		})
	}
	t.Run("a stranger adds a key to an excluded file", func(t *testing.T) {
		w := start(t, "exclude = ['keys/']")
		w.appendTo("keys/signers", stranger)
		asStranger(w).review("--sign", "--include", "keys/")
		w.gateMend("keys/signers never-reviewed")
	})
	t.Run("a stranger pays for no round", func(t *testing.T) {
		w := start(t, "")
		w.gateEdit()
		contains(t, asStranger(w).fails(fault.Signing, "code", "--uncovered", "--facts", "x").Message, "not an allowed one")
		equal(t, "turns", len(w.turns()), 0)
	})
	t.Run("an unsigned REWORK vetoes", func(t *testing.T) {
		w := start(t, "")
		w.gateEdit()
		must(t, os.Symlink("nowhere", w.saying(rework).review().Receipt.Path+".sig"))
		w.review("--sign", "--fresh")
		w.gateMend("a.go vetoed")
	})
	t.Run("an exported signature is no part of the change", func(t *testing.T) {
		w := start(t, "")
		w.gateEdit()
		w.review("--sign")
		w.sh("agy-review receipts export; git add .; git commit -qm signed; rm -r .git/agy-review")
		equal(t, "files", len(w.gate(0).Files), 1)
		w.git("rm", "-rq", ".agy-review")
		equal(t, "files in its removal", len(w.gate(0, "--base", "HEAD").Files), 0)
	})
	t.Run("a later signature travels", func(t *testing.T) {
		w := start(t, "")
		w.gateEdit()
		w.review()
		w.run(0, "receipts", "push")
		w.sh("git stash -q; git stash apply -q; git push -q origin stash:refs/heads/topic")
		ci := w.gateClone("--branch", "topic")
		ci.gate(1, "--fetch")
		equal(t, "reused", w.review("--sign").Reused, true)
		contains(t, w.run(0, "receipts", "push").stdout, "pushed 1 receipt")
		ci.gate(0, "--fetch")
	})
	t.Run("a maintainer signs a fork's request, by the setting", func(t *testing.T) {
		w := start(t, "sign = true")
		fork := w.gateClone()
		fork.gateEdit()
		contains(t, fork.fails(fault.Signing, "code", "--facts", "x").Hint, "user.signingKey")
		equal(t, "turns spent with no key", len(w.turns()), 0)
		fork.sh("git commit -qam gift; git push -q origin HEAD:refs/pull/7/head")

		w.git("fetch", "-q", "origin", "pull/7/head:pr-7")
		w.review("--base", "origin/main", "--head", "pr-7")
		w.run(0, "receipts", "push")
		equal(t, "signer", fork.gate(0, "--fetch").Receipts[0].Signer, "maintainer@example.com")
	})
}
