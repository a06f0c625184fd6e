package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// texts joins the values of a flag that takes TEXT or @FILE. It also returns the
// files that it read.
func (a *app) texts(ctx context.Context, flag string, values []string) (joined string, files []string, err error) {
	var all []string
	for _, value := range values {
		name, isFile := strings.CutPrefix(value, "@")
		if isFile {
			name = expandHome(name)
			if value, err = a.read(ctx, flag, name, text.Decode); err != nil {
				return "", nil, err
			}
			files = append(files, name)
		} else if info, err := os.Stat(value); err == nil && !info.IsDir() || value == "-" {
			return "", nil, fault.New(fault.BadInput, "%s %s would send the name, and not what the file says", flag, text.Path(value)).
				Try("write %s %s", flag, text.Shell("@"+value))
		}
		if value = text.Trim(value); value != "" {
			all = append(all, value)
		}
	}
	return strings.Join(all, "\n\n"), files, nil
}

// expandHome does what a shell does not do for a "~/" that follows an "@".
func expandHome(name string) string {
	rest, ok := strings.CutPrefix(name, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return name
}

// read returns a file that a person saved, or stdin for "-", as text.
func (a *app) read(ctx context.Context, what, name string, decode func([]byte) (string, error)) (string, error) {
	if name == "-" && a.readStdin {
		return "", fault.New(fault.Usage, "stdin can be read only once").Try("give %s as a file", what)
	}
	a.readStdin = a.readStdin || name == "-"
	// A terminal or a pipe may never end, and Ctrl-C must still work.
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = a.readBytes(name)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fault.New(fault.BadInput, "%s: %v", what, err).Try("check the path, which starts from the current directory")
		}
	}
	if len(data) > capture.MaxInputBytes {
		return "", fault.New(fault.TooLarge, "%s: %s passes the limit of %s", what, text.Path(name), text.Count(capture.MaxInputBytes, "byte")).
			Try("check that it is the right file")
	}
	s, err := decode(data)
	if err != nil {
		return "", fault.New(fault.BadInput, "%s: %s: %v", what, text.Path(name), err).Try("save it as UTF-8 text, or convert it with iconv -f ITS-ENCODING -t UTF-8")
	}
	return s, nil
}

func (a *app) readBytes(name string) ([]byte, error) {
	in := a.stdin
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		in = f
	}
	return io.ReadAll(io.LimitReader(in, capture.MaxInputBytes+1))
}
