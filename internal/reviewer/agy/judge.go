package agy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// judge decides whether a turn that ran to its end counts. It looks at agy's
// status fields, its stderr and its exit status, and never at the response's words.
func (d *Driver) judge(s *stream, stderr string, status int) (Reply, error) {
	o := s.outcome
	var hiccup error
	if o != nil && o.recovered(stderr, status) {
		hiccup = fault.New(fault.Unavailable, "agy answered after an error of the service, and no seal shows that the message arrived whole: %s", quoted(o.Error)).
			Try("run the review again; with --seal-bytes 1024 even a short change has seals, and such an answer counts")
		o.Status = "SUCCESS"
		o.Error = ""
	}
	switch {
	case o == nil && (status > 0 || errorLine().MatchString(stderr)):
		return Reply{}, d.explain("", stderr, ending(status))
	case o == nil:
		return Reply{}, unreadable("agy ended without a result")
	case o.Status == "CANCELED" && o.Error == "":
		return Reply{}, emptyAnswer("agy cancelled the turn")
	case o.Error != "" && strings.TrimSpace(o.Response) != "" && o.Status == "SUCCESS":
		return Reply{}, fault.New(fault.AgyFailed, "agy gave an answer together with an error, which may be an earlier turn's: %s", quoted(o.Error)).
			Try("run the review again, which starts a new conversation")
	case o.Status != "SUCCESS" || o.Error != "" || o.FinishedReason != "" || status != 0 || timeoutLine().MatchString(stderr):
		return Reply{}, d.explain(o.Error, stderr, o.ending(status))
	case !s.opened:
		return Reply{}, unreadable("agy gave a result without an init frame")
	case notFoundLine().MatchString(stderr):
		return Reply{}, restarted("it did not find " + s.want)
	case strings.TrimSpace(o.Response) == "":
		return Reply{}, emptyAnswer("agy reported success with an empty answer")
	case len(o.Response) > maxAnswerBytes:
		return Reply{}, errFlood()
	}
	if err := s.checkID(o.Conversation); err != nil {
		return Reply{}, err
	}
	return Reply{Conversation: s.want, Text: o.Response, Usage: o.Usage, Context: s.context, Turns: o.Turns, Hiccup: hiccup}, nil
}

var retriedError = text.Pattern(`^API error \(attempt \d+\): `)

// recovered reports whether the only sign of failure is an error that agy got past
// by trying again. One that it does not get past ends in exit status 3.
func (o *outcome) recovered(stderr string, status int) bool {
	answered := (o.Status == "ERROR" || o.Status == "SUCCESS") && strings.TrimSpace(o.Response) != ""
	endedWell := status == 0 && o.FinishedReason == "" && !strings.Contains(stderr, "AGY_ERROR") && !timeoutLine().MatchString(stderr)
	return answered && endedWell && retriedError().MatchString(o.Error)
}

// ending says how a turn ended, for when agy gives no message.
func (o *outcome) ending(status int) string {
	switch {
	case o.FinishedReason != "":
		return "the turn ended with " + o.FinishedReason
	case o.Status != "SUCCESS":
		return "status " + cmp.Or(o.Status, "missing")
	}
	return ending(status)
}

func ending(status int) string {
	if status < 0 {
		return "a signal ended it"
	}
	return fmt.Sprintf("exit status %d", status)
}

var (
	timeoutLine  = text.Pattern(`(?m)^\[agy\] print timeout`)
	notFoundLine = text.Pattern(`(?m)^warning: conversation .* not found`)
	errorLine    = text.Pattern(`(?m)^(?:[Ee]rror: |AGY_ERROR: |\[agy\] print timeout|warning: conversation .* not found|invalid value |flag provided ).*`)
	resetTime    = text.Pattern(`Resets in ([\w.]*\w)`)
)

// A rule names a failure by what agy says of it.
type rule struct {
	signs []string
	error func(d *Driver, said, all string) *fault.Error
}

var rules = []rule{
	{[]string{"resource_exhausted", "quota reached", "credits balance"}, func(_ *Driver, said, all string) *fault.Error {
		e := fault.New(fault.Quota, "agy's quota is used up: %s", said)
		if m := resetTime().FindStringSubmatch(all); m != nil {
			return e.Try("it resets in %s; run the review again then, or choose another --model", m[1])
		}
		return e.Try("agy gave no reset time; see it with: agy -p /usage")
	}},
	{[]string{"authentication", "please sign in", "unauthenticated"}, func(d *Driver, said, _ string) *fault.Error {
		return fault.New(fault.SignedOut, "agy is not signed in: %s", said).Try("%s", d.SignIn())
	}},
	{[]string{"invalid model selection"}, func(_ *Driver, said, _ string) *fault.Error {
		said, list, listed := strings.Cut(said, "\nAvailable models:")
		if !listed {
			return fault.New(fault.BadModel, "%s", said).Try("match --effort to the model's id, or drop it; agy-review doctor lists the models")
		}
		return fault.New(fault.BadModel, "%s", said).Try("give --model one of: %s", strings.ReplaceAll(strings.TrimSpace(list), "\n  ", ", "))
	}},
	{[]string{"unknown component", "unknown agent", "--agent", `agent "` + agentName}, func(_ *Driver, said, _ string) *fault.Error {
		return cannotLoadAgent(said)
	}},
	{[]string{"sandbox", "user namespace"}, func(_ *Driver, said, _ string) *fault.Error {
		return fault.New(fault.Rejected, "agy cannot set up its sandbox: %s", said).
			Try("where the system allows none, as in some containers, go on without that one layer with --no-sandbox")
	}},
	{[]string{"print timeout", "print_timeout", "deadline_exceeded"}, func(d *Driver, said, _ string) *fault.Error {
		return d.stalled(fault.New(fault.AgyTimeout, "agy timed out in the middle of the turn: %s", said).Try("run the review again, with a lower --effort if it recurs"))
	}},
	{[]string{"unavailable", "code 503"}, func(_ *Driver, said, _ string) *fault.Error {
		return fault.New(fault.Unavailable, "the service is unavailable: %s", said).Try("check the network, and run the review again in a few minutes")
	}},
	{[]string{"stream input", "invalid value ", "flag provided ", "unknown setting"}, func(_ *Driver, said, _ string) *fault.Error {
		return rejected(said)
	}},
	{[]string{"interrupted"}, func(*Driver, string, string) *fault.Error {
		return fault.New(fault.AgyStopped, "something interrupted agy in the middle of the turn").Try("run the review again")
	}},
}

// explain names a failure by the first of these that a rule knows: the result's
// error, an error line on stderr, and how the turn ended. The result comes first
// because stderr may hold the errors of others, such as the user's MCP servers.
func (d *Driver) explain(said, stderr, ending string) error {
	lines := errorLine().FindAllString(stderr, -1)
	all := said + "\n" + strings.Join(lines, "\n")
	for _, source := range slices.Concat([]string{said}, lines, []string{ending}) {
		for _, r := range rules {
			if slices.ContainsFunc(r.signs, func(sign string) bool { return strings.Contains(strings.ToLower(source), sign) }) {
				return r.error(d, quoted(shortError(source)), all)
			}
		}
	}
	if last := strings.TrimSpace(stderr[max(0, len(stderr)-500):]); lines != nil {
		ending = shortError(lines[len(lines)-1])
	} else if last != "" {
		ending += ": " + last
	}
	return fault.New(fault.AgyFailed, "agy failed: %s", quoted(cmp.Or(said, ending))).Try("run the review again; if it recurs, run agy-review doctor")
}

// shortError returns the message in an AGY_ERROR line, or else the line.
func shortError(line string) string {
	var e struct {
		Short string `json:"short_error"`
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(line, "AGY_ERROR: ")), &e) != nil {
		return line
	}
	return cmp.Or(e.Short, line)
}

// quoted makes agy's own words fit for a message.
func quoted(said string) string { return text.Clip(secret.Scrub(said), 4000) }

// toolError returns the error for a turn in which the model reached for a tool.
func (s *stream) toolError() error {
	var calls []string
	denials := make(map[string]int)
	for _, st := range s.tools {
		info := *cmp.Or(st.Tool, &toolInfo{})
		calls = append(calls, strings.TrimSpace(cmp.Or(st.ToolName, info.Name, "a subagent")+" "+text.Clip(quoted(string(info.Parameters)), 200)))
		switch {
		case info.Error == nil && st.State == "DONE":
			calls[len(calls)-1] += " (it ran)"
		case info.Error == nil:
			denials["stopped"]++
		case strings.Contains(info.Error.Message, hookReason):
			denials["hook"]++
		case strings.Contains(info.Error.Message, "deny rule"):
			denials["deny-rule"]++
		case s.outcome == nil || s.outcome.Denied == nil:
			// agy was stopped before it could list the permission, which its message names.
			reason, _, _ := strings.Cut(info.Error.Message, "\n")
			calls[len(calls)-1] += " (" + text.Clip(quoted(reason), 200) + ")"
			denials["refused"]++
		}
	}
	if s.outcome != nil {
		for _, a := range s.outcome.Denied {
			calls = append(calls, fmt.Sprintf("agy asked for the %q permission (%s), which was not granted", a.Action, a.Name))
			denials["permission:"+a.Action]++
		}
	}
	if calls == nil {
		return nil
	}
	e := fault.New(fault.ToolUsed, "the model reached for a tool, which voids the review: %s", text.Clip(strings.Join(calls, "; "), 1000))
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(denials)) {
		e.Denials = append(e.Denials, fault.Denial{Kind: kind, Count: denials[kind]})
		counts = append(counts, fmt.Sprintf("%s %d", kind, denials[kind]))
	}
	if counts != nil {
		e.Message += " [denials: " + strings.Join(counts, ", ") + "]"
	}
	return e.Try("run the review again; put what it looked for into --facts or --attach, and try --isolated if it recurs")
}

const protocolHint = "run agy-review doctor --live; this version of agy may speak another protocol"

func unreadable(what string) error {
	return fault.New(fault.BadOutput, "%s", secret.Scrub(what)).Try(protocolHint)
}

func rejected(said string) *fault.Error {
	return fault.New(fault.Rejected, "agy rejected its input or its flags: %s", said).Try(protocolHint)
}

func errFlood() error { return unreadable("agy wrote far more than any answer needs") }

func emptyAnswer(what string) error {
	return fault.New(fault.EmptyAnswer, "%s", what).Try("run the review again")
}
