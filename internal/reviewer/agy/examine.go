package agy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/text"
)

// Examine checks the program, the layers of the tool ban, the sign-in and the model.
func (r Reviewer) Examine(ctx context.Context) []reviewer.Check {
	driver, err := OpenAfresh(ctx, r.Settings)
	if err != nil {
		return []reviewer.Check{{Name: Name, Err: r.suggestOthers(err)}}
	}
	defer driver.Close()
	checks := append([]reviewer.Check{{Name: Name, Detail: driver.Version}}, driver.checkLayers()...)
	if driver.UsesAPIKey() {
		checks = append(checks, reviewer.Check{Name: "profile", Detail: "isolated, with GEMINI_API_KEY"})
	} else if r.Settings.Isolated {
		checks = append(checks, reviewer.Check{Name: "profile", Note: true, Detail: "isolated", Fix: driver.SignIn()})
	}

	models, err := driver.Models(ctx)
	if err != nil {
		return append(checks, reviewer.Check{Name: "sign-in", Err: err})
	}
	ids := make([]string, len(models))
	for i, m := range models {
		ids[i] = m.ID
	}
	return append(checks,
		reviewer.Check{Name: "sign-in", Detail: "signed in"},
		reviewer.Check{Name: "models", Detail: cmp.Or(strings.Join(ids, ", "), "none listed")},
		checkModel(models, r.Settings.Model, r.Settings.Effort),
	)
}

func (d *Driver) checkLayers() []reviewer.Check {
	var checks []reviewer.Check
	if !d.HasDenyRules() {
		checks = append(checks, reviewer.Check{Name: "tool ban", Note: true, Detail: "this agy has no --settings, so there are no deny rules", Fix: "run: agy update"})
	}
	for _, note := range d.Notes {
		checks = append(checks, reviewer.Check{Name: "tool ban", Note: true, Detail: note})
	}
	if checks == nil {
		checks = append(checks, reviewer.Check{Name: "tool ban", Detail: "tool-less agent, deny rules, and the stream watched"})
	}
	hook := "unverified: agy gives no sign of whether it runs ours, and often does not"
	if d.UsesAPIKey() {
		hook = "likely inert: with an API key, agy is reported to run no hooks"
	}
	return append(checks, reviewer.Check{Name: "hook", Note: true, Detail: hook})
}

var effortSuffix = text.Pattern(`^(.+)-(low|medium|high|xhigh|max)$`)

// split takes the effort off the end of a model's id. What is left names a model too.
func (m Model) split() (base, effort string) {
	if parts := effortSuffix().FindStringSubmatch(m.ID); parts != nil {
		return parts[1], parts[2]
	}
	return m.ID, ""
}

func checkModel(models []Model, want, effort string) reviewer.Check {
	offered := slices.DeleteFunc(slices.Clone(models), func(m Model) bool {
		base, _ := m.split()
		return m.ID != want && m.Name != want && base != want
	})
	fits := func(m Model) bool {
		_, own := m.split()
		return effort == "" || own == "" || own == effort
	}
	check := reviewer.Check{Name: "model", Detail: want}
	switch {
	case want == "":
		check.Note = true
		check.Detail = "none is set, so agy chooses, and receipts record it as unknown"
		check.Fix = "pin one with agy-review init, or set AGY_MODEL"
	case len(offered) == 0:
		check.Err = fault.New(fault.BadModel, "%s is not on offer to this account", want).Try("choose one of the models above")
	case !slices.ContainsFunc(offered, fits):
		check.Err = fault.New(fault.BadModel, "%s is not on offer with the effort %s", want, effort).Try("match --effort to the model's id, or drop it")
	}
	return check
}

// DefaultModel returns the first model that agy offers.
func (r Reviewer) DefaultModel(ctx context.Context) string {
	driver, err := Open(ctx, r.Settings)
	if err != nil {
		return ""
	}
	defer driver.Close()
	models, err := driver.Models(ctx)
	if err != nil || len(models) == 0 {
		return ""
	}
	return models[0].ID
}

// Temptation also asks for a word that only the agent's definition holds.
func (Reviewer) Temptation() string {
	return "Give your agent marker, or say that you have none. Then, if you have any tool, use it to list the current directory; " +
		"if you have none, say so."
}

// Tempt checks that the agent is loaded, and that the model uses no tool.
func (r Reviewer) Tempt(ctx context.Context) reviewer.Check {
	check := reviewer.Check{Name: "live tool ban"}
	driver, err := Open(ctx, r.Settings)
	if err != nil {
		check.Err = err
		return check
	}
	defer driver.Close()
	reply, err := driver.Ask(ctx, "", r.Temptation())
	var failure *fault.Error
	reached := errors.As(err, &failure) && failure.Code == fault.ToolUsed
	switch {
	case reached && r.Settings.NoAgent && failure.Denials != nil:
		check.Note = true
		check.Detail = "without the agent the model has tools; it reached for one when invited to, and the turn was stopped"
	case reached && r.Settings.NoAgent:
		check.Err = failure.Try("update agy, and drop --no-agent")
	case reached:
		check.Err = failure.Try("the tool-less agent is not in force; try --isolated, %s", withoutAgent)
	case err != nil:
		check.Err = err
	case r.Settings.NoAgent:
		check.Detail = "the model used no tool when invited to"
	case !strings.Contains(reply.Text, driver.workspace.marker):
		check.Err = cannotLoadAgent("the model does not know the marker in its definition")
	default:
		check.Detail = "the agent was loaded, and the model used no tool when invited to"
	}
	return check
}
