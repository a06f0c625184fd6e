package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// The bounds on what is said of a change's surroundings.
const (
	MaxMapBytes      = 1000
	maxMapDirs       = 64
	maxMessages      = 30
	maxMessageBytes  = 1000
	maxMessagesBytes = 6000
)

// Map lists the directories around some changed paths, in at most limit bytes: first
// their own, then those above, then those beside and below. It names no private file.
func (c *Change) Map(ctx context.Context, paths, private []string, limit int) (Text, error) {
	isPrivate := privateMatcher(private)
	weight := make(map[string]int)
	for _, p := range paths {
		weight[path.Dir(p)]++
	}
	queue := slices.SortedFunc(maps.Keys(weight), func(a, b string) int { return cmp.Or(weight[b]-weight[a], cmp.Compare(a, b)) })
	queue = queue[:min(len(queue), maxMapDirs/2)]
	add := func(dir string) {
		if len(queue) < maxMapDirs && !slices.Contains(queue, dir) {
			queue = append(queue, dir)
		}
	}
	for i := 0; i < len(queue); i++ {
		add(path.Dir(queue[i]))
	}
	var lines []string
	share := max(limit/2/max(len(queue), 1), 200)
	for i, left := 0, limit; i < len(queue); i++ {
		entries, err := c.new.List(ctx, queue[i])
		if err != nil {
			return Text{}, err
		}
		entries = slices.DeleteFunc(slices.Clone(entries), func(e git.Entry) bool {
			name := path.Join(queue[i], e.Name)
			// Exported receipts would make the prompt differ from one review to the next.
			return name == path.Dir(store.ExportDir) || isPrivate(name, e.Mode == git.ModeDir)
		})
		for _, e := range entries {
			if e.Mode == git.ModeDir {
				add(path.Join(queue[i], e.Name))
			}
		}
		line := listing(queue[i], entries, share)
		if left -= len(line) + len("  "); left < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return c.masked(strings.Join(lines, "")), nil
}

func (c *Change) masked(s string) Text {
	body, masks := c.Mask(s)
	return Text{Found: true, Body: body, Masks: masks}
}

func listing(dir string, entries []git.Entry, room int) string {
	if len(entries) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(text.Path(dir) + "/:")
	for i, e := range entries {
		if b.Len()+len(e.Name) > room {
			fmt.Fprintf(&b, " (and %d more)", len(entries)-i)
			break
		}
		if b.WriteString(" " + text.Path(e.Name)); e.Mode == git.ModeDir {
			b.WriteByte('/')
		}
	}
	return b.String() + "\n"
}

// Messages returns the messages of the commits in the change, within 6 kB.
func (c *Change) Messages(ctx context.Context) (Text, error) {
	if c.From.ID == c.To.ID {
		return Text{}, nil
	}
	messages, err := c.repo.Messages(ctx, c.From, c.To, maxMessages)
	var masks []secret.Hit
	var b strings.Builder
	for i, m := range messages {
		m, hits := c.masker.Mask(strings.TrimSpace(text.Unix(m))) // before clipping, which could halve a secret
		masks = append(masks, hits...)
		if m = text.Clip(m, maxMessageBytes); b.Len()+len(m) > maxMessagesBytes {
			fmt.Fprintf(&b, "(and %s)\n", text.Count(len(messages)-i, "later commit"))
			break
		}
		b.WriteString("- " + strings.ReplaceAll(m, "\n", "\n  ") + "\n")
	}
	return Text{Found: true, Body: b.String(), Masks: masks}, err
}
