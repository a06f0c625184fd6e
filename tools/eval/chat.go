//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// This file is as much of the chat-completions format as the bridge needs.

type chatRequest struct {
	Model    string        `json:"model"`
	Messages []chatMessage `json:"messages"`
}

type chatMessage struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content"`
}

type chatChunk struct {
	Object  string       `json:"object"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitempty"`
}

type chatChoice struct {
	Delta        chatMessage `json:"delta"`
	FinishReason string      `json:"finish_reason,omitempty"`
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

// latest returns the number of the turn that a request asks for, from 1, and what
// it says after the model's last answer.
func (r chatRequest) latest() (number int, message string) {
	number = 1
	var unanswered []string
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			number++
			unanswered = nil
		} else {
			unanswered = append(unanswered, m.Content)
		}
	}
	return number, strings.Join(unanswered, "\n\n")
}

// usage is an estimate from the bytes: the outside model reports no count.
func (r chatRequest) usage(answer string) *chatUsage {
	tokens := func(s string) int { return len(s)/4 + 1 }
	u := chatUsage{Completion: tokens(answer)}
	for _, m := range r.Messages {
		u.Prompt += tokens(m.Content)
	}
	u.Total = u.Prompt + u.Completion
	return &u
}

// send writes one event of the streamed reply.
func (r chatRequest) send(w io.Writer, choice chatChoice, usage *chatUsage) {
	chunk := chatChunk{Object: "chat.completion.chunk", Model: r.Model, Choices: []chatChoice{choice}, Usage: usage}
	data, _ := json.Marshal(chunk) // strings and numbers always marshal
	fmt.Fprintf(w, "data: %s\n\n", data)
}
