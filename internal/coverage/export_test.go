package coverage

var QueryFiles = queryFiles
