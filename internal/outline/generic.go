package outline

import "github.com/agy-review/agy-review/internal/text"

var declaration = text.Pattern(`^(?:\w+ )*?(?:(?:def|func|fn|function) (?:\(\w+ \*?(\w+)\) )?(\w+)|(?:class|type|struct|enum|trait|interface) (\w+)\b[^(]*(?:$|\(.*:$))|^(?:static|int|void|char|public|private) [\w *]*?(\w+)\([^;]*$`)
