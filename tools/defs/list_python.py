"""Lists the functions, classes and non-local variables of the files named on stdin."""

import ast
import json
import sys


def visit(path, node, local):
    names = []
    is_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
    if is_function or isinstance(node, ast.ClassDef):
        names = [node.name]
        local = is_function
    elif isinstance(node, (ast.Assign, ast.AnnAssign)) and not local:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        names = [target.id for target in targets if isinstance(target, ast.Name)]
    for name in names:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        print(json.dumps({"name": name, "path": path, "line": first, "end": node.end_lineno}))
    for child in ast.iter_child_nodes(node):
        visit(path, child, local)


for path in sys.stdin.read().splitlines():
    with open(path, "rb") as source:
        try:
            visit(path, ast.parse(source.read()), False)
        except SyntaxError as error:
            print(f"passed over {path}: {error}", file=sys.stderr)
