package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	prefix    = "agy-review: "
	clearLine = "\r\x1b[K"
)

// A console is stderr, as a [review.Progress]. On a terminal it keeps one live
// line; elsewhere it prints a line per turn, and a heartbeat.
type console struct {
	w         io.Writer
	width     int // 0 unless it is a terminal
	heartbeat time.Duration
	onClosed  func() // if set, it is called when nobody reads any more

	mu    sync.Mutex
	turns []*liveTurn // under way, oldest first
}

type liveTurn struct {
	review.Turn
	began time.Time
}

func (t liveTurn) String() string {
	return fmt.Sprintf("%s, %v", t.Turn, time.Since(t.began).Truncate(time.Second))
}

func newConsole(w io.Writer) *console {
	return &console{w: w, width: terminalWidth(w), heartbeat: 30 * time.Second}
}

func (c *console) Tell(line string) { c.write(prefix + text.Inert(line) + "\n") }

func (c *console) Note(line string) { c.Tell("note: " + line) }

func (c *console) Ready(result.Result) {}

func (c *console) Turn(t review.Turn) func() {
	live := &liveTurn{t, time.Now()}
	if c.width == 0 {
		c.Tell(t.String())
		return review.Every(c.heartbeat, func(time.Duration) { c.Tell("still waiting on " + live.String()) })
	}
	c.change(func() { c.turns = append(c.turns, live) })
	stop := review.Every(time.Second/4, func(time.Duration) { c.write("") })
	return func() {
		stop()
		c.change(func() { c.turns = slices.DeleteFunc(c.turns, func(t *liveTurn) bool { return t == live }) })
		c.Tell(live.String())
	}
}

func (c *console) change(edit func()) {
	c.mu.Lock()
	edit()
	c.mu.Unlock()
	c.write("")
}

// write prints whole lines above the live one, and draws that again.
func (c *console) write(lines string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.width > 0 {
		lines = clearLine + lines
	}
	if len(c.turns) > 0 {
		live := prefix + c.turns[0].String()
		if len(c.turns) > 1 {
			live += fmt.Sprintf(" (and %d more)", len(c.turns)-1)
		}
		lines += text.Head(live, c.width-1)
	}
	_, err := io.WriteString(c.w, lines) // there is nowhere left to report it
	if errors.Is(err, syscall.EPIPE) && c.onClosed != nil {
		c.onClosed()
	}
}

// terminalWidth returns the columns of a terminal that can redraw a line, or 0.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func isTerminal(w io.Writer) bool { return terminalWidth(w) > 0 }

func style(w io.Writer) report.Style {
	return report.Style{Colour: isTerminal(w) && os.Getenv("NO_COLOR") == "", Width: min(terminalWidth(w), 100)}
}
