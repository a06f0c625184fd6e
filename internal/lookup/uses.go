package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/outline"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	maxFilesSearched = 2000 // of those that hold the text
	maxHitsListed    = 120
	maxHitBytes      = 200
	hitsWithContext  = 5
	linesBefore      = 3
	linesAfter       = 5
)

// A hit is one line that holds a text.
type hit struct {
	path     string
	line     int
	text     string
	function string   // the definition around it, with its lines
	from     int      // the first line of context
	context  []string // some lines around it, if this conversation has not seen it
}

// A tally is what a search has found so far. It keeps only the hits that can be listed.
type tally struct {
	words, parts []hit // as a whole word, and inside another
	lines, files int
}

// uses serves the lines that hold a literal text. Code can look like a remark or a
// place, so these are taken for what they seem only if no line holds the whole.
func (s Server) uses(ctx context.Context, out *section, rest string) error {
	wanted, scope := s.splitScope(ctx, rest)
	bare := s.withoutRemarkOnScope(ctx, rest)
	found, err := s.search(ctx, out, wanted, scope, maxHitsListed)
	if found || unquote(rest) != rest {
		return err
	}
	shorter, place := s.splitScope(ctx, bare)
	if at := strings.LastIndex(shorter, " in "); shorter == bare && at >= 0 {
		shorter = shorter[:at]
	}
	if shorter == wanted && place == scope {
		return err
	}
	out.say("This is for the text %q.", shorter)
	_, err = s.search(ctx, out, shorter, place, maxHitsListed)
	return err
}

// search lists up to most lines that hold a text, and reports whether there are any.
func (s Server) search(ctx context.Context, out *section, wanted, scope string, most int) (bool, error) {
	if strings.TrimSpace(wanted) == "" {
		return false, errors.New("there is no text to look for")
	}
	var found tally
	complete, err := s.Trees.Search(ctx, git.Search{Text: wanted, In: scope}, s.ranking().compare, func(path, body string) bool {
		s.collect(&found, path, body, wanted)
		return found.files < maxFilesSearched
	})
	if err != nil {
		return false, about(scope, err)
	}
	searched := describeScope(scope, complete)
	if found.lines == 0 {
		out.say("No line holds the literal text %q, in that letter case. Searched: %s.", wanted, searched)
		if isDir, _ := s.Trees.IsDir(ctx, capture.New, scope); isDir || capture.IsGlob(scope) {
			out.say("Binary and very large files are not searched, and a file in UTF-16 or UTF-32 only if it is the PATH.")
		}
		return false, nil
	}
	count := text.Count(found.lines, "line") + " in " + text.Count(found.files, "file")
	if found.files == maxFilesSearched {
		count = "At least " + count
	}
	out.say("%s, by literal substring: whole words first, code before tests and docs. Searched: %s.", count, searched)

	hits := slices.Concat(found.words, found.parts)
	listed := min(len(hits), most)
	listHits(out, hits[:listed], wanted, scope)
	if listed < found.lines {
		out.say("%s not listed. It goes on with: %s", text.Count(found.lines-listed, "more line"), goOn(hits[listed], wanted, scope))
	}
	return true, nil
}

func describeScope(scope string, complete bool) string {
	searched := "the whole repository"
	if scope != "." {
		searched = text.Path(scope)
	}
	searched += " after the change, but for withheld files"
	if !complete {
		searched += " and those that this clone lacks"
	}
	return searched
}

// collect adds the hits in one file.
func (s Server) collect(found *tally, path, body, wanted string) {
	found.files++
	var lines []string
	var definitions []outline.Definition
	n := 0
	for content := range strings.Lines(body) {
		n++
		if !strings.Contains(content, wanted) {
			continue
		}
		found.lines++
		list := &found.parts
		if len(found.words) > maxHitsListed || holdsWord(content, wanted) {
			list = &found.words
		}
		if len(*list) > maxHitsListed {
			continue
		}
		if lines == nil {
			lines = slices.Collect(strings.Lines(body))
			definitions = outline.Parse(path, body)
		}
		h := hit{path: path, line: n, text: excerpt(content, wanted)}
		if d, ok := outline.Enclosing(definitions, n); ok {
			h.function = fmt.Sprintf("%s %d-%d", text.Clip(qualified(d), maxHitBytes), d.First, d.Last)
		}
		if !s.hasSeen(path, n) {
			h.from = max(n-linesBefore, 1)
			for _, near := range lines[h.from-1 : min(n+linesAfter, len(lines))] {
				h.context = append(h.context, excerpt(near, wanted))
			}
		}
		*list = append(*list, h)
	}
}

// excerpt returns a copy of a line, or of the part around the text if it is long.
func excerpt(content, wanted string) string {
	if at := strings.Index(content, wanted); at > maxHitBytes/2 && len(content) > maxHitBytes {
		content = "…" + content[len(text.Head(content, at-maxHitBytes/4)):]
	}
	return strings.Clone(text.Clip(content, maxHitBytes))
}

// hasSeen reports whether a line is in a hunk that this conversation holds.
func (s Server) hasSeen(path string, n int) bool {
	sent := s.Sent.Find(path)
	return sent != nil && slices.ContainsFunc(patch.Parse(sent.Patch), func(f patch.File) bool { return f.Holds(n) })
}

// holdsWord reports whether a line has a text with no more of a name on either side.
func holdsWord(content, word string) bool {
	for from := 0; ; {
		at := strings.Index(content[from:], word)
		if at < 0 {
			return false
		}
		start := from + at
		end := start + len(word)
		opens := start == 0 || !inName(content[start-1]) || !inName(word[0])
		closes := end == len(content) || !inName(content[end]) || !inName(word[len(word)-1])
		if opens && closes {
			return true
		}
		from = start + 1
	}
}

func inName(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// listHits gives a line to each hit, and then the nearest few with the lines around them.
func listHits(out *section, hits []hit, wanted, scope string) {
	path := ""
	for _, h := range hits {
		next := goOn(h, wanted, scope)
		if h.path != path {
			path = h.path
			out.add(line{text: "  " + text.Path(path), path: path, next: next})
		}
		content := strings.TrimSpace(h.text)
		if h.function != "" {
			content += "    [in " + h.function + "]"
		}
		out.add(line{text: numbered(h.line, content), path: path, next: next})
	}
	shown := 0
	var last hit
	for _, h := range hits {
		overlaps := h.path == last.path && h.line >= last.from && h.line < last.from+len(last.context)
		if h.context == nil || overlaps || shown == hitsWithContext {
			continue
		}
		shown++
		last = h
		next := fileRequest("file", h.path, span{from: h.from, to: h.from + len(h.context) - 1})
		out.add(line{text: fmt.Sprintf("  Around %s:%d", text.Path(h.path), h.line), path: h.path, next: next})
		for i, content := range h.context {
			out.add(line{text: numbered(h.from+i, content), path: h.path, next: next})
		}
	}
}

// goOn returns the request that gives a hit which is not listed.
func goOn(h hit, wanted, scope string) string {
	if scope == h.path {
		return fmt.Sprintf("file %s:%d-", text.Path(h.path), h.line)
	}
	return "uses " + quote(wanted) + " in " + text.Path(h.path)
}
