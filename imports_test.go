package agyreview_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. Each may import only earlier layers.
var layers = [][]string{
	{"text", "version", "steps"},
	{"outline", "hunk"},
	{"contract", "patch", "secret"},
	{"assemble", "fault"},
	{"chunk", "sample", "git", "result", "forge"},
	{"proof", "cite", "reviewer", "sign", "eval", "bench"},
	{"receipt", "standin"},
	{"ledger"},
	{"catalog", "config", "report", "schema", "standin-agy"},
	{"store"},
	{"agy", "chat", "capture", "transport"},
	{"choose", "plan", "history", "coverage", "target", "lookup"},
	{"converse", "round", "defs"},
	{"review", "gate"},
	{"hook"},
	{"scaffold"},
	{"job", "doctor", "publish"},
	{"mcp"},
	{"cli"},
	{"agy-review"},
}

var (
	pure = []string{"contract", "assemble", "chunk", "proof", "receipt", "text", "patch", "secret", "cite", "steps", "outline", "hunk"}
	// runners start processes: git, agy, ssh-keygen, agy-review itself, and the tools for development.
	runners = []string{"defs", "git", "agy", "sign", "job", "bench", "eval", "standin-agy"}
)

func TestImportsFlowOneWay(t *testing.T) {
	layer := func(pkg string) int {
		return slices.IndexFunc(layers, func(l []string) bool { return slices.Contains(l, pkg) })
	}
	files := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		files++
		pkg := filepath.Base(filepath.Dir(path))
		if layer(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			ours, dep := strings.HasPrefix(name, "github.com/agy-review/"), filepath.Base(name)
			outside := slices.Contains([]string{"os", "net", "syscall", "log", "math/rand", "crypto/rand"}, strings.TrimSuffix(name, "/v2")) || strings.HasPrefix(name, "os/")
			switch {
			case ours && (layer(dep) >= layer(pkg) || dep == "sample"),
				ours && pkg == "standin-agy" && dep != "standin",
				ours && pkg == "standin" && dep != "reviewer",
				slices.Contains(pure, pkg) && (outside || ours && dep != "result" && !slices.Contains(pure, dep)),
				name == "os/exec" && !slices.Contains(runners, pkg):
				t.Errorf("%s may not import %s", path, name)
			}
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if call, ok := n.(*ast.SelectorExpr); ok && call.Sel.Name == "Issue" && fmt.Sprint(call.X) == "receipt" {
				t.Errorf("%s must issue receipts with IssueProven", path)
			}
			if call, ok := n.(*ast.SelectorExpr); ok && slices.Contains(pure, pkg) {
				if from, ok := call.X.(*ast.Ident); ok && from.Name == "time" && call.Sel.Name != "Time" {
					t.Errorf("%s may not use time.%s", path, call.Sel.Name)
				}
			}
			return true
		})
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
