package lookup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// maxLineBytes is where a line of a file is clipped. Only generated text is longer.
const maxLineBytes = 1000

// A section is the answer to one request, before it is cut to its share.
type section struct {
	request string
	lines   []line
	bytes   int
	room    int // no share is larger, so nothing past it is kept
}

// A line is one line of a section.
type line struct {
	text string
	path string // the file that it tells of, if any
	next string // the request that goes on from this line
}

func newSection(request string, room int) *section {
	s := &section{request: text.Visible(text.Clip(strings.Join(strings.Fields(request), " "), 200)), room: room}
	s.add(line{text: "=== REQUEST: " + s.request + " ==="})
	return s
}

// full reports whether the section is sure to be cut already.
func (s *section) full() bool { return s.bytes > s.room }

func (s *section) add(l line) {
	if s.full() {
		return
	}
	l.text = text.Visible(l.text) + "\n"
	s.lines = append(s.lines, l)
	s.bytes += len(l.text)
}

// say adds a line of our own.
func (s *section) say(format string, args ...any) { s.add(line{text: fmt.Sprintf(format, args...)}) }

// addLines adds some lines of a file, numbered. Verb is the request that reads it.
func (s *section) addLines(verb, path string, lines []string, want span) {
	for n := want.from; n <= want.to && !s.full(); n++ {
		s.add(line{text: numbered(n, lines[n-1]), path: path, next: fileRequest(verb, path, span{from: n, to: want.to})})
	}
}

func fileRequest(verb, path string, lines span) string {
	return fmt.Sprintf("%s %s:%d-%d", verb, text.Path(path), lines.from, lines.to)
}

func numbered(n int, content string) string {
	content = strings.ReplaceAll(strings.TrimRight(content, "\r\n"), "\r", "<U+000D>")
	return fmt.Sprintf("%5d| %s", n, text.Clip(content, maxLineBytes))
}

// within returns the section in at most share bytes, and the files that it then
// tells of. A cut falls at a line, and names the request that goes on from there.
func (s section) within(share int) (given string, paths []string) {
	keep, size, notice := len(s.lines), s.bytes, ""
	for keep > 0 && size+len(notice) > share {
		keep--
		size -= len(s.lines[keep].text)
		notice = "Cut here for lack of room.\n"
		if next := s.lines[keep].next; next != "" {
			notice = "Cut here for lack of room. It goes on with: " + text.Visible(next) + "\n"
		}
	}
	paths = []string{}
	if keep == 0 {
		return "", paths
	}
	var b strings.Builder
	for _, l := range s.lines[:keep] {
		b.WriteString(l.text)
		if l.path != "" && !slices.Contains(paths, l.path) {
			paths = append(paths, l.path)
		}
	}
	return b.String() + notice, paths
}

// shares divides room evenly, and gives what a short section leaves to the longer.
func shares(sections []section, room int) []int {
	shortestFirst := make([]int, len(sections))
	for i := range sections {
		shortestFirst[i] = i
	}
	slices.SortStableFunc(shortestFirst, func(a, b int) int { return sections[a].bytes - sections[b].bytes })
	all := make([]int, len(sections))
	for done, i := range shortestFirst {
		all[i] = min(sections[i].bytes, room/(len(sections)-done))
		room -= all[i]
	}
	return all
}
