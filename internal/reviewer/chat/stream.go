package chat

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/agy-review/agy-review/internal/fault"
)

// errEnd is returned by a line's reader to end a stream that is complete.
var errEnd = errors.New("the end of the stream")

// readLines passes each line of a reply to take, until one of them ends.
func (s *server) readLines(body io.Reader, take func(line []byte) error) error {
	limited := &io.LimitedReader{R: body, N: maxStreamBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEventBytes)
	for lines.Scan() && lines.Err() == nil && limited.N > 0 {
		err := take(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if errors.Is(err, errEnd) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	switch {
	case limited.N == 0 || errors.Is(lines.Err(), bufio.ErrTooLong):
		return s.errFlood()
	case lines.Err() != nil:
		return s.errStopped()
	}
	return nil
}

// readEvents passes the data of each server-sent event to take. A reply that is
// no such stream is passed whole, as a server may answer so whatever is asked.
func (s *server) readEvents(body io.Reader, take func(data []byte) error) error {
	var pending []byte
	flush := func() error {
		data := bytes.TrimSpace(pending)
		pending = pending[:0]
		if len(data) == 0 {
			return nil
		}
		return take(data)
	}
	whole := false
	err := s.readLines(body, func(line []byte) error {
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch string(field) {
		case "", "event", "id", "retry":
			if len(line) == 0 && !whole {
				return flush()
			}
			return nil
		case "data":
		default:
			whole = true
			value = line
		}
		pending = append(append(pending, value...), '\n')
		if len(pending) > maxEventBytes {
			return s.errFlood()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	if errors.Is(err, errEnd) {
		return nil
	}
	return err
}

func (s *server) errStopped() error {
	return fault.New(fault.AgyStopped, "the reply of %s stopped before its end", s.address.Host).
		Try("run the review again; if it recurs, look for a proxy's timeout, or in the server's log")
}

// errMalformed is the error for a piece of a stream that is not the JSON expected.
func (s *server) errMalformed(data []byte) error {
	err := json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return s.errStopped()
	}
	return s.errUnreadable(string(data))
}
