package cli

import "strings"

// A focusFlag is --focus. Bare words are focus too, so it remembers where among
// them each value stood.
type focusFlag struct {
	wordsSoFar func() int
	topics     []topic
}

type topic struct {
	text        string
	wordsBefore int
}

func (g flagGroup) focus(into *focusFlag, name, help string) {
	into.wordsSoFar = g.cmd.Flags().NArg
	g.cmd.Flags().Var(into, name, help)
	g.annotate(name)
}

func (f *focusFlag) Set(text string) error {
	f.topics = append(f.topics, topic{text: text, wordsBefore: f.wordsSoFar()})
	return nil
}

func (f *focusFlag) String() string { return "" }

// Type tells the completions that the flag may be repeated.
func (f *focusFlag) Type() string { return "stringArray" }

// among returns the whole focus in the order that it was typed. Words that stand
// together make one item, and the first few words are files.
func (f *focusFlag) among(words []string, files int) []string {
	var focus []string
	next := files
	takeWords := func(end int) {
		if end > next {
			focus = append(focus, strings.Join(words[next:end], " "))
			next = end
		}
	}
	for _, t := range f.topics {
		takeWords(t.wordsBefore)
		focus = append(focus, t.text)
	}
	takeWords(len(words))
	return focus
}
