package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
)

// A document is the plan or the diff that a command line names.
type document struct {
	text  string
	name  string // "" for stdin
	files int    // how many of the arguments gave it
}

// readDocument reads the first argument, and for a diff each patch that follows
// it, as in a series from git format-patch. The other arguments are focus.
func (a *app) readDocument(ctx context.Context, mode contract.Mode, args []string) (document, error) {
	decode := text.Decode
	if mode == contract.Diff {
		decode = text.DecodeMixed // each file of a patch has its own encoding
	}
	first, err := a.read(ctx, "the "+string(mode), args[0], decode)
	if err != nil {
		return document{}, err
	}
	texts := []string{first}
	for _, name := range args[1:] {
		if mode != contract.Diff || !isFile(name) {
			break
		}
		next, err := a.read(ctx, "the diff", name, decode)
		if err != nil {
			return document{}, err
		}
		if len(patch.Parse(patch.Plain(next))) == 0 {
			break
		}
		texts = append(texts, next)
	}
	doc := document{text: first, files: len(texts)}
	for _, word := range args[doc.files:] {
		if isFile(word) {
			a.console.Note(text.Path(word) + " is taken as a topic to focus on, so what the file says is not sent")
		}
	}
	if args[0] != "-" {
		doc.name = args[0]
	}
	if doc.files > 1 {
		doc.text = joinPatches(texts)
		doc.name = fmt.Sprintf("%d patches", doc.files)
	}
	return doc, nil
}

// joinPatches makes one diff of several, each of which may be saved in its own way.
func joinPatches(patches []string) string {
	var b strings.Builder
	for _, p := range patches {
		b.WriteString(strings.TrimSuffix(patch.Plain(p), "\n") + "\n")
	}
	return b.String()
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
