"""Lists the definitions of the files named on stdin, by the grammar that the argument names."""

import importlib
import json
import sys

import tree_sitter

KINDS = {
    "bash": "function_definition",
    "c_sharp": """class_declaration struct_declaration interface_declaration enum_declaration record_declaration
        delegate_declaration method_declaration constructor_declaration property_declaration
        enum_member_declaration local_function_statement""",
    "php": """function_definition class_declaration interface_declaration trait_declaration enum_declaration
        method_declaration enum_case const_element property_element""",
    "rust": """function_item function_signature_item struct_item union_item enum_item enum_variant trait_item
        type_item const_item static_item macro_definition field_declaration""",
}

grammar = sys.argv[1]
kinds = KINDS[grammar].split()
module = importlib.import_module("tree_sitter_" + grammar)
parser = tree_sitter.Parser(tree_sitter.Language(module.language_php() if grammar == "php" else module.language()))


def is_definition(node):
    if grammar == "c_sharp" and node.type == "variable_declarator":
        return node.parent.parent.type == "field_declaration"
    return node.type in kinds and not node.has_error


for path in sys.stdin.read().splitlines():
    with open(path, "rb") as source:
        tree = parser.parse(source.read())
    nodes = [tree.root_node]
    while nodes:
        node = nodes.pop()
        nodes.extend(node.named_children)
        if is_definition(node):
            name = node.child_by_field_name("name") or node.named_children[0]
            first, _ = node.start_point
            last, _ = node.end_point
            print(json.dumps({"name": name.text.decode().lstrip("$"), "path": path, "line": first + 1, "end": last + 1}))
