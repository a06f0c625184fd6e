// Package contract holds the words that a reviewing model is sent, and reads
// the answer that it gives. REVIEW_CONTRACT.md says the same for people.
//
// # The prompt
//
// A prompt is [Brief.Opening], then the artifact under review, then
// [Shape.Closing]. The opening holds, in this order: the posture, the guard,
// the grounded facts, the decisions already made, and the focus. The words
// depend on the arguments alone.
//
// An artifact too large for one message is sent as a series of [Part]
// messages, the first of them after the opening, and then [Shape.AfterParts].
//
// # The answer
//
// An answer is Markdown with these sections:
//
//	### Delivery proof     only if addresses were asked for; package proof reads it
//	### Verdict            SHIP, SHIP WITH NITS or REWORK, and one sentence
//	### Blocking           numbered findings, or "none"
//	### Non-blocking       the same
//	### Questions          the same
//	### Earlier findings   only in a later round: "E1: fixed", "open" or "answered"
//
// [Parse] forgives form: heading level, emphasis, case, "Verdict: X", emoji,
// full-width punctuation, CRLF and one fence around everything. Findings may be
// list items, titled blocks, paragraphs or a table's rows, in any language.
//
// It never guesses meaning. Every block must be the proof, the verdict, a finding,
// a question, a status, a plain "none", or a few words that announce the review.
// Anything else is an error, and so is a missing, double or conditional verdict.
// Nothing in a code block or a quotation is a verdict. A passing verdict beside a
// blocking finding is read as REWORK.
//
// A caller that can ask again starts with [ParseFirst]. After an error, it asks once
// for the same review with [Shape.Restate], and reads that with [ParseRestated].
// [Needs] reads an answer that asks for look-ups instead.
package contract
