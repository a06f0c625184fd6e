//go:build unix

package e2e

import (
	"encoding/binary"
	"fmt"
	"math"
)

// tinyWindow is the context that the tiny model claims to be trained for.
const tinyWindow = 8192

// tinyModel returns a llama model, as a GGUF file, that real servers can run. Each
// byte of ASCII is one token. Its one layer is all zeros, so the next token depends
// on the last alone: it answers "OK" to anything. If it is endless, it never stops.
func tinyModel(endless bool) []byte {
	const (
		width     = 32
		endToken  = 2
		firstByte = 3
	)
	tokens := []string{"<unk>", "<s>", "</s>"}
	kinds := []uint32{2, 3, 3} // unknown, control, control
	for b := range 256 {
		tokens = append(tokens, fmt.Sprintf("<0x%02X>", b))
		kinds = append(kinds, 6) // a byte
	}
	tokens = append(tokens, "▁") // the tokenizer's space
	kinds = append(kinds, 1)

	var file gguf
	file.setString("general.architecture", "llama")
	file.setNumber("general.file_type", ggufUint32, 0)
	file.setNumber("llama.context_length", ggufUint32, tinyWindow)
	file.setNumber("llama.embedding_length", ggufUint32, width)
	file.setNumber("llama.feed_forward_length", ggufUint32, width)
	file.setNumber("llama.block_count", ggufUint32, 1)
	file.setNumber("llama.attention.head_count", ggufUint32, 1)
	file.setNumber("llama.attention.head_count_kv", ggufUint32, 1)
	file.setNumber("llama.attention.layer_norm_rms_epsilon", ggufFloat32, math.Float32bits(1e-6))
	file.setString("tokenizer.ggml.model", "llama")
	file.setStrings("tokenizer.ggml.tokens", tokens)
	file.setNumbers("tokenizer.ggml.token_type", ggufInt32, kinds)
	file.setNumbers("tokenizer.ggml.scores", ggufFloat32, make([]uint32, len(tokens)))
	file.setString("tokenizer.chat_template", "{% for message in messages %}{{ message.content }}\n{% endfor %}")

	// Each token lies along one of three axes, and each axis calls for one token.
	axis := map[int]int{firstByte + 'O': 1, firstByte + 'K': 2}
	next := []int{firstByte + 'O', firstByte + 'K', endToken}
	if endless {
		next[2] = next[0]
	}
	embedding := make([]float32, len(tokens)*width)
	for token := range tokens {
		embedding[token*width+axis[token]] = 1
	}
	output := make([]float32, len(tokens)*width)
	for axis, token := range next {
		output[token*width+axis] = 20
	}
	ones := make([]float32, width)
	for i := range ones {
		ones[i] = 1
	}
	file.addTensor("token_embd", embedding, width, len(tokens))
	file.addTensor("output", output, width, len(tokens))
	file.addTensor("output_norm", ones, width)
	file.addTensor("blk.0.attn_norm", ones, width)
	file.addTensor("blk.0.ffn_norm", ones, width)
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		file.addTensor("blk.0."+name, make([]float32, width*width), width, width)
	}
	return file.bytes()
}

// The types of GGUF values.
const (
	ggufUint32  = 4
	ggufInt32   = 5
	ggufFloat32 = 6
	ggufString  = 8
	ggufArray   = 9
)

// A gguf is a model file of version 3, in the making.
type gguf struct {
	settings, tensors, weights block
	settingCount, tensorCount  int
}

// A block is little-endian bytes.
type block []byte

func (b block) u32(n uint32) block  { return binary.LittleEndian.AppendUint32(b, n) }
func (b block) u64(n int) block     { return binary.LittleEndian.AppendUint64(b, uint64(n)) }
func (b block) text(s string) block { return append(b.u64(len(s)), s...) }

func (g *gguf) set(key string, kind uint32, value block) {
	g.settings = append(g.settings.text(key).u32(kind), value...)
	g.settingCount++
}

func (g *gguf) setString(key, value string) { g.set(key, ggufString, block{}.text(value)) }

func (g *gguf) setNumber(key string, kind, bits uint32) { g.set(key, kind, block{}.u32(bits)) }

func (g *gguf) setStrings(key string, values []string) {
	array := block{}.u32(ggufString).u64(len(values))
	for _, value := range values {
		array = array.text(value)
	}
	g.set(key, ggufArray, array)
}

func (g *gguf) setNumbers(key string, kind uint32, values []uint32) {
	array := block{}.u32(kind).u64(len(values))
	for _, bits := range values {
		array = array.u32(bits)
	}
	g.set(key, ggufArray, array)
}

// addTensor adds 32-bit floats. Their size must keep the alignment of 32 bytes.
func (g *gguf) addTensor(name string, weights []float32, shape ...int) {
	g.tensors = g.tensors.text(name + ".weight").u32(uint32(len(shape)))
	for _, size := range shape {
		g.tensors = g.tensors.u64(size)
	}
	g.tensors = g.tensors.u32(0).u64(len(g.weights))
	g.tensorCount++
	for _, weight := range weights {
		g.weights = g.weights.u32(math.Float32bits(weight))
	}
}

func (g *gguf) bytes() []byte {
	file := block("GGUF").u32(3).u64(g.tensorCount).u64(g.settingCount)
	file = append(file, g.settings...)
	file = append(file, g.tensors...)
	for len(file)%32 != 0 {
		file = append(file, 0)
	}
	return append(file, g.weights...)
}
