// Lists the functions, types, members and top-level variables of the files named on stdin.
const fs = require("fs");
const ts = require("typescript");

function isDefinition(node) {
  if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) {
    const isFunction = node.initializer && ts.isFunctionLike(node.initializer);
    return isFunction || (ts.isVariableDeclaration(node) && ts.isSourceFile(node.parent.parent.parent));
  }
  if (ts.isPropertySignature(node) || ts.isMethodSignature(node)) {
    return ts.isInterfaceDeclaration(node.parent) || ts.isTypeAliasDeclaration(node.parent.parent);
  }
  return [
    ts.isFunctionDeclaration, ts.isClassDeclaration, ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration,
    ts.isEnumDeclaration, ts.isEnumMember, ts.isMethodDeclaration, ts.isAccessor, ts.isPropertyDeclaration,
  ].some((is) => is(node));
}

for (const path of fs.readFileSync(0, "utf8").split("\n")) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  const line = (offset) => file.getLineAndCharacterOfPosition(offset).line + 1;
  const visit = (node) => {
    if (node.name && ts.isMemberName(node.name) && isDefinition(node)) {
      console.log(JSON.stringify({ name: node.name.text, path, line: line(node.getStart()), end: line(node.end) }));
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
}
