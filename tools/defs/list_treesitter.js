// Lists the definitions of the files named on stdin, by the grammar that the argument names.
const fs = require("fs");
const { Language, Parser } = require("web-tree-sitter");

const grammar = process.argv[1];
const kinds = {
  bash: "function_definition",
  c_sharp: `class_declaration struct_declaration interface_declaration enum_declaration record_declaration
    delegate_declaration method_declaration constructor_declaration property_declaration
    enum_member_declaration local_function_statement variable_declarator`,
  php: `function_definition class_declaration interface_declaration trait_declaration enum_declaration
    method_declaration enum_case const_element property_element`,
  rust: `function_item function_signature_item struct_item union_item enum_item enum_variant trait_item
    type_item const_item static_item macro_definition field_declaration`,
}[grammar].split(/\s+/);

async function main() {
  await Parser.init();
  const parser = new Parser();
  const wasm = require.resolve(`tree-sitter-${grammar.replace("_", "-")}/tree-sitter-${grammar}.wasm`);
  parser.setLanguage(await Language.load(wasm));
  for (const path of fs.readFileSync(0, "utf8").split("\n")) {
    const tree = parser.parse(fs.readFileSync(path, "utf8"));
    for (const node of tree.rootNode.descendantsOfType(kinds)) {
      const isLocal = node.type === "variable_declarator" && node.parent.parent.type !== "field_declaration";
      if (!isLocal && !node.hasError) {
        const name = (node.childForFieldName("name") ?? node.firstNamedChild).text.replace(/^\$/, "");
        console.log(JSON.stringify({ name, path, line: node.startPosition.row + 1, end: node.endPosition.row + 1 }));
      }
    }
    tree.delete();
  }
}

main();
