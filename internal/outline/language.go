package outline

import (
	"path"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A family is a group of languages that write comments and literals alike.
type family int

const (
	otherFamily family = iota
	cFamily
	csharpFamily
	goFamily
	javaFamily
	phpFamily
	pythonFamily
	rubyFamily
	rustFamily
	scriptFamily
	shellFamily
)

// A language says how to split a file into tokens, and how to read them.
type language struct {
	family    family
	slashes   bool   // comments are // and /* */
	hashes    bool   // comments start with #
	triple    bool   // three quotes open a string that may run over lines
	multiline string // the quotes whose strings may run over lines
	raw       string // the quotes inside which a backslash is plain
	embed     string // opens code inside a string
	read      func(f *file, from, to int, in scope)
}

var (
	cLanguage  = &language{family: cFamily, slashes: true, read: (*file).readC}
	csharp     = &language{family: csharpFamily, slashes: true, triple: true, read: (*file).readC}
	java       = &language{family: javaFamily, slashes: true, triple: true, read: (*file).readC}
	golang     = &language{family: goFamily, slashes: true, multiline: "`", raw: "`", read: (*file).readGo}
	rust       = &language{family: rustFamily, slashes: true, multiline: `"`, read: (*file).readRust}
	javascript = &language{family: scriptFamily, slashes: true, multiline: "`", embed: "${", read: (*file).readScript}
	component  = &language{family: scriptFamily, slashes: true, multiline: "`", embed: "${", read: (*file).readScript}
	php        = &language{family: phpFamily, slashes: true, hashes: true, multiline: `"'`, read: (*file).readPHP}
	python     = &language{family: pythonFamily, hashes: true, triple: true, read: (*file).readPython}
	ruby       = &language{family: rubyFamily, hashes: true, multiline: `"'`, embed: "#{", read: (*file).readRuby}
	shell      = &language{family: shellFamily, hashes: true, multiline: "\"'`", raw: "'", embed: "$(", read: (*file).readShell}
	generic    = &language{slashes: true, hashes: true, triple: true, read: (*file).readGeneric}
)

// languageOf returns the language of a file, or nil for prose and data.
func languageOf(name, src string) *language {
	switch strings.ToLower(path.Ext(name)) {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".cu", ".cuh", ".ino":
		return cLanguage
	case ".cs":
		return csharp
	case ".java":
		return java
	case ".go":
		return golang
	case ".rs":
		return rust
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript
	case ".svelte", ".vue":
		return component
	case ".php", ".phtml":
		return php
	case ".py", ".pyi", ".pyw", ".bzl":
		return python
	case ".rb", ".rake", ".gemspec", ".ru":
		return ruby
	case ".sh", ".bash", ".zsh", ".ksh", ".bats":
		return shell
	case ".adoc", ".csv", ".json", ".lock", ".log", ".md", ".rst", ".svg", ".tsv", ".txt", ".xml", ".yaml", ".yml":
		return nil
	}
	switch path.Base(name) {
	case "Rakefile", "Gemfile":
		return ruby
	case ".bashrc", ".bash_profile", ".profile", ".zshrc":
		return shell
	}
	return interpreterOf(src)
}

// interpreterOf returns the language that a file's first line names.
func interpreterOf(src string) *language {
	if strings.HasPrefix(src, "<?php") {
		return php
	}
	if !strings.HasPrefix(src, "#!") {
		return generic
	}
	line, _, _ := strings.Cut(src[2:], "\n")
	for word := range strings.FieldsSeq(line) {
		switch strings.TrimRight(path.Base(word), "0123456789.") {
		case "sh", "bash", "dash", "ash", "ksh", "zsh":
			return shell
		case "python", "pypy", "uv":
			return python
		case "node", "nodejs", "deno", "bun", "tsx", "ts-node":
			return javascript
		case "ruby":
			return ruby
		case "php":
			return php
		}
	}
	return generic
}

var scriptTag = text.Pattern(`<script\b(?:"[^"]*"|[^>"])*>`)

// scriptsOf returns the scripts of a Svelte or Vue component, on their own lines.
func scriptsOf(src string) string {
	var scripts strings.Builder
	for {
		tag := scriptTag().FindStringIndex(src)
		if tag == nil {
			return scripts.String()
		}
		script, rest, _ := strings.Cut(src[tag[1]:], "</script>")
		scripts.WriteString(strings.Repeat("\n", strings.Count(src[:tag[1]], "\n")))
		scripts.WriteString(script)
		src = rest
	}
}
