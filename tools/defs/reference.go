package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"strings"
)

// A reference is a definition as an independent parser sees it. Its JSON form is that of ctags.
type reference struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	First int    `json:"line"`
	Last  int    `json:"end"`
}

type language struct {
	suffixes []string
	list     func(paths []string) ([]reference, error)
}

var (
	//go:embed list_python.py
	pythonScript string
	//go:embed list_typescript.js
	typescriptScript string
	//go:embed list_treesitter.js
	treeSitterScript string
)

var languages = map[string]language{
	"c":          {suffixes: []string{".c", ".h"}, list: ctags("C")},
	"c++":        {suffixes: []string{".cc", ".cpp", ".h", ".hpp"}, list: ctags("C++")},
	"c#":         {suffixes: []string{".cs"}, list: command("node", "-e", treeSitterScript, "c_sharp")},
	"go":         {suffixes: []string{".go"}, list: listGo},
	"java":       {suffixes: []string{".java"}, list: ctags("Java")},
	"javascript": {suffixes: []string{".js", ".jsx", ".mjs"}, list: command("node", "-e", typescriptScript)},
	"php":        {suffixes: []string{".php"}, list: command("node", "-e", treeSitterScript, "php")},
	"python":     {suffixes: []string{".py"}, list: command("python3", "-c", pythonScript)},
	"ruby":       {suffixes: []string{".rb"}, list: ctags("Ruby")},
	"rust":       {suffixes: []string{".rs"}, list: command("node", "-e", treeSitterScript, "rust")},
	"shell":      {suffixes: []string{".sh", ".bash"}, list: command("node", "-e", treeSitterScript, "bash")},
	"typescript": {suffixes: []string{".ts", ".tsx"}, list: command("node", "-e", typescriptScript)},
}

func ctags(name string) func([]string) ([]reference, error) {
	return command("ctags", "--language-force="+name, "--output-format=json", "--fields=NFne", "--extras=-{anonymous}",
		"--kinds-C++=-n", "--kinds-Java=-p", "--sort=no", "-L", "-", "-f", "-")
}

// command lists definitions with a program that reads paths and writes JSON lines.
// Those with no last line cannot be checked, and are left out.
func command(name string, args ...string) func([]string) ([]reference, error) {
	return func(paths []string) ([]reference, error) {
		cmd := exec.Command(name, args...)
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\n"))
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("running %s: %w", name, err)
		}
		var all []reference
		for line := range bytes.Lines(out) {
			var r reference
			if err := json.Unmarshal(line, &r); err != nil {
				return nil, fmt.Errorf("reading the output of %s: %w", name, err)
			}
			if r.Last > 0 {
				all = append(all, r)
			}
		}
		return all, nil
	}
}

// listGo lists functions, types, their fields and methods, and package-level values.
func listGo(paths []string) ([]reference, error) {
	var all []reference
	files := token.NewFileSet()
	add := func(node ast.Node, names ...*ast.Ident) {
		start := files.PositionFor(node.Pos(), false)
		end := files.PositionFor(node.End(), false)
		for _, name := range names {
			if name.Name != "_" {
				all = append(all, reference{Name: name.Name, Path: start.Filename, First: start.Line, Last: end.Line})
			}
		}
	}
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			add(node, node.Name)
			return false
		case *ast.ValueSpec:
			add(node, node.Names...)
			return false
		case *ast.TypeSpec:
			add(node, node.Name)
		case *ast.Field:
			add(node, node.Names...)
		case *ast.FuncType:
			return false // its parameters are fields too
		}
		return true
	}
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		ast.Inspect(file, visit)
	}
	return all, nil
}
