package capture

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/receipt"
)

// sourceMapKeys are those of the format. Extensions start with "x_".
var sourceMapKeys = strings.Fields("version file sourceRoot sources sourcesContent names mappings ignoreList sections " +
	"debugId debug_id lineCount scopes rangeMappings")

// isSourceMap reports whether a file is a source map on each side that has it.
// The name is not enough: an interpreter will run a file of any name.
func (c *Change) isSourceMap(ctx context.Context, f File) (bool, error) {
	if !strings.HasSuffix(f.Path, ".map") {
		return false, nil
	}
	for _, v := range []receipt.Version{f.New, f.Old} {
		if v.Mode == "" {
			continue
		}
		if v.Mode != git.ModeFile {
			return false, nil
		}
		if err := c.repo.Prefetch(ctx, []string{v.Blob}); err != nil {
			return false, err
		}
		isMap := false
		// A blob that is missing is no map, and is for whoever needs it to report.
		err := c.repo.Objects(ctx, []string{v.Blob}, func(_ int, o git.Object) error {
			if o.ID == "" || o.Size > MaxFileBytes {
				return nil
			}
			data, err := o.Head(o.Size)
			isMap = holdsSourceMap(data)
			return err
		})
		if err != nil || !isMap {
			return false, err
		}
	}
	return true, nil
}

func holdsSourceMap(data []byte) bool {
	var fields map[string]json.RawMessage
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if json.Unmarshal(data, &fields) != nil || string(fields["version"]) != "3" {
		return false
	}
	for key := range fields {
		if !slices.Contains(sourceMapKeys, key) && !strings.HasPrefix(key, "x_") {
			return false
		}
	}
	return fields["mappings"] != nil || fields["sections"] != nil
}
