package patch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/patch"
)

// added returns the diff, with no context, that adds the line of text which holds EDIT.
func added(name, text string) string {
	above, _, _ := strings.Cut(text, "EDIT")
	n := strings.Count(above, "\n")
	line := strings.SplitAfter(text, "\n")[n]
	return fmt.Sprintf("--- a/%s\n+++ b/%s\n@@ -%d,0 +%d @@\n+%s", name, name, n, n+1, line)
}

func TestAHunkGrowsToWhatEnclosesIt(t *testing.T) {
	// The lines that the hunk should show lie between « and ».
	for name, marked := range map[string]string{
		"a.go":     "var a = 1\n«// F.\nfunc f() {\n\tx := `\n}\n`\n\tEDIT()\n}\n»var b = 2\n",
		"a.py":     "class A:\n  x = 1\n«  @cached\n  def f(self):\n    if x:\n      EDIT()\n    return 1\n»  y = 2\n",
		"a.js":     "const api = {\n  a: 1,\n«  f: (x) => {\n    EDIT(/}/);\n  },\n»  b: 2,\n};\n",
		"a.ts":     "class A {\n  a = 1;\n«  f<T>(\n    x: T,\n  ): { a: T } {\n    EDIT();\n  }\n»  b = 2;\n}\n",
		"A.java":   "class A {\n  int a;\n«  @Override\n  void f()\n      throws E {\n    EDIT();\n  }\n»  int b;\n}\n",
		"a.c":      "int a;\n«static int\nf(void)\n{\n#if A\n\tif (a) {\n#else\n\tif (b) {\n#endif\n\t\tEDIT();\n\t}\nout:\n\treturn 0;\n}\n»int b;\n",
		"a.cpp":    "namespace n {\nint a;\n«A::A()\n: a_{1} {\n  EDIT();\n}\n»int b;\n}\n",
		"A.cs":     "class A\n{\n  int a;\n«  [Test]\n  void F()\n  {\n    EDIT();\n  }\n»  int b;\n}\n",
		"a.rs":     "impl A {\n  fn a() {}\n«  #[inline]\n  fn f<'a>(x: &'a u8) {\n    EDIT();\n  }\n»  fn b() {}\n}\n",
		"a.rb":     "class A\n  B = 1\n«  def f\n    x = <<~T\nend\n    T\n    EDIT()\n  end\n»  C = 2\nend\n",
		"a.php":    "<?php\nclass A {\n  public $a;\n«  public function f()\n  {\n    EDIT();\n  }\n»  public $b;\n}\n",
		"a.sh":     "a=1\n«f() {\n  cat <<T\n}\nT\n  EDIT\n}\n»b=2\n",
		"a.kt":     "class A {\n  val a = 1\n«  fun f() {\n    EDIT()\n  }\n»  val b = 2\n}\n",
		"a.dart":   "class A {\n  int a;\n«  Future<void> f(int x) async {\n    EDIT();\n  }\n»  int b;\n}\n",
		"a.yml":    "a: 1\n«b:\n  c:\n    - EDIT\n  d: 2\n»e: 3\n",
		"field.go": "var a = 1\n«type T struct {\n\ta int\n\tEDIT int\n}\n»var b = 2\n",
		"text.go":  "var a = 1\n«const usage = `\none\nEDIT\ntwo\n`\n»var b = 2\n",
		"call.js":  "a();\n«test('x', () => {\n  b();\n  EDIT();\n});\n»c();\n",
		"a.md":     "def f():\n«  EDIT\n»  more\n",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := marked[strings.Index(marked, "«")+len("«") : strings.Index(marked, "»")]
		var got strings.Builder
		for _, line := range patch.Parse(patch.Widen(added(name, text), text))[0].Hunks[0].Lines {
			got.WriteString(line[1:])
		}
		if got.String() != want {
			t.Errorf("%s shows:\n%swant:\n%s", name, got.String(), want)
		}
	}
}

func BenchmarkWiden(b *testing.B) {
	function := "// F does it.\nfunc f(a int) error {\n" + strings.Repeat("\tif err := use(a, \"text\"); err != nil {\n\t\treturn err\n\t}\n", 8) + "}\n\n"
	half := strings.Repeat(function, 20)
	text := half + strings.Replace(function, "use", "EDIT", 1) + half
	diff := added("a.go", text)
	for b.Loop() {
		patch.Widen(diff, text)
	}
}
