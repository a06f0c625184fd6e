package text

import "hash"

// Hash writes texts to a hash a piece at a time, where io.WriteString would copy
// each of them whole.
func Hash(h hash.Hash, texts ...string) {
	const pieceBytes = 16 << 10
	var piece []byte
	for _, s := range texts {
		for s != "" {
			piece = append(piece[:0], s[:min(len(s), pieceBytes)]...)
			h.Write(piece)
			s = s[len(piece):]
		}
	}
}
