package review

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/version"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// A storedReview is the review behind a receipt. It stays on this machine.
type storedReview struct {
	Result result.Result `json:"result"`
	Answer string        `json:"answer"`
	Digest string        `json:"digest"` // of the receipt as it was issued
	Next   round         `json:"next"`
}

// The names in the index.
const (
	Last             = "last"
	lastCode         = "last-code"
	lastConversation = "last-conversation"
)

// lastOn names the latest code review of a branch.
func lastOn(branch string) string { return lastCode + "-" + receipt.Digest(branch) }

func records(s store.Store) store.Shelf[storedReview] {
	return store.ShelfOf[storedReview](s, store.Reviews)
}
func index(s store.Store) store.Shelf[string] { return store.ShelfOf[string](s, store.Index) }

// Show returns a stored review by its receipt's id, or the [Last] one. Of a
// receipt from elsewhere, only the verdict and the files are known.
func Show(s store.Store, id string) (result.Result, error) {
	record, err := find(s, id)
	if err == nil {
		id = record.Result.Receipt.ID
	}
	stored, ok := s.Receipt(id)
	if !ok {
		return record.Result, err
	}
	res := record.Result
	if err != nil {
		d := stored.Delivery
		res = result.New(result.Reviewed)
		res.Verdict, res.Model = stored.Verdict, stored.Model
		res.Reason = "Only the receipt is here. The findings stay on the machine that ran the review."
		res.Delivery = &result.Delivery{Mode: cmp.Or(d.Mode, proof.Inline), Parts: d.Parts, Turns: d.Parts + 1 + d.Retries, Seals: d.Seals, LineEchoes: d.LineEchoes, Retries: d.Retries}
		for _, f := range stored.Files {
			res.Files = append(res.Files, result.File{Path: f.Path, OldPath: f.OldPath, Omitted: f.Omitted})
		}
	}
	res.Receipt = new(s.Describe(stored))
	return res, nil
}

// find returns a stored review by its receipt's id, or by a name in the index.
func find(s store.Store, id string) (record storedReview, err error) {
	name, found := id, false
	if !text.IsUUID(id) {
		if id, _, err = index(s).Get(id); err != nil {
			return record, err
		}
	}
	if record, found, err = records(s).Get(id); found || err != nil {
		return record, err
	}
	if name == Last || name == lastCode {
		return record, fault.New(fault.NotFound, "no review is stored here yet").Try("run a review first")
	}
	return record, fault.New(fault.NotFound, "no review %s is stored here", text.Path(name)).
		Try("agy-review receipts list gives the ids; a review's text stays on the machine that ran it")
}

// reviewed is all that came of one conversation.
type reviewed struct {
	answer       string
	parsed       contract.Review
	delivery     proof.Delivery
	conversation reviewer.State
	agyVersion   string
	files        []receipt.File
}

// entries returns a batch's files as a receipt lists them, without their keys.
func (b *batch) entries() []receipt.File {
	files := make([]receipt.File, len(b.files))
	for i, f := range b.files {
		files[i] = receipt.File{Path: f.Path, OldPath: f.OldPath, Old: f.Old, New: f.New, Omitted: string(f.Omitted), Piece: f.share}
	}
	return files
}

func (r *run) keyedEntries(ctx context.Context, b *batch) (files []receipt.File, err error) {
	files = b.entries()
	for i := 0; i < len(files) && err == nil; i++ {
		// Ending the read itself would end it for the other batches too.
		if err = ctx.Err(); err == nil && files[i].Omitted == "" {
			files[i].Key, err = r.change.Key(context.WithoutCancel(ctx), files[i].Old, files[i].New)
		}
	}
	return files, err
}

// record stores a review, and then its receipt.
func (r *run) record(ctx context.Context, b *batch, got reviewed) (*storedReview, error) {
	res := r.judge(ctx, b, got.parsed)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, err := receipt.Issue(receipt.Receipt{
		ID: store.NewID(), Time: time.Now().UTC(), Mode: r.req.Mode, Verdict: res.Verdict,
		Grounded: r.grounded(), Probe: r.req.Probe,
		Model: cmp.Or(r.settings.Model, config.UnknownModel), Effort: r.settings.Effort,
		Versions: receipt.Versions{AgyReview: version.String(), Agy: got.agyVersion},
		Digests: receipt.Digests{
			Prompt: b.digest, Facts: receipt.Digest(r.brief.Facts), Decided: receipt.Digest(r.brief.Decided), Answer: receipt.Digest(got.answer),
		},
		Files: got.files,
	}, got.delivery)
	if err != nil {
		return nil, err
	}
	issued, err := receipt.Parse(data)
	if err != nil {
		return nil, err
	}
	res.Range, res.Model, res.Delivery, res.ConversationID = r.result.Range, issued.Model, &b.delivery, got.conversation.ID
	stored := store.Stored{Receipt: issued, Data: data}
	res.Receipt = new(r.store.Describe(stored))
	record := &storedReview{Result: res, Answer: got.answer, Digest: receipt.Digest(string(data))}
	kept := conversation{State: got.conversation, Model: r.settings.Model, Effort: r.settings.Effort, Isolated: r.settings.Isolated}
	if err := errors.Join(r.remember(b, record), conversations(r.store).Put(kept.ID, kept), index(r.store).Put(r.reuseKey(b), issued.ID)); err != nil {
		return nil, err
	}
	return record, r.store.Save(stored)
}

// remember stores a review, new or reused, as the latest, with what this run
// hands on to a next round.
func (r *run) remember(b *batch, record *storedReview) error {
	id, names := record.Result.Receipt.ID, []string{Last}
	if r.change != nil {
		record.Next, names = r.nextRound(b), append(names, lastCode, lastOn(r.branch()))
	}
	err := errors.Join(records(r.store).Put(id, *record), index(r.store).Put(lastConversation, record.Result.ConversationID))
	for _, name := range names {
		err = errors.Join(err, index(r.store).Put(name, id))
	}
	return err
}

// sign signs the receipt of a review, if it is still as it was issued.
func (r *run) sign(ctx context.Context, key sign.Key, record *storedReview) (err error) {
	stored, ok := r.issued(record)
	if !ok {
		return fault.New(fault.Signing, "the receipt changed before it could be signed").Try("run the review again")
	}
	if stored.Signature, err = key.Sign(ctx, stored.Data); err != nil {
		return err
	}
	record.Result.Receipt.Signed = true
	return r.store.Save(stored)
}

// issued returns a review's receipt, unless it is gone or has been altered.
func (r *run) issued(record *storedReview) (store.Stored, bool) {
	stored, ok := r.store.Receipt(record.Result.Receipt.ID)
	return stored, ok && receipt.Digest(string(stored.Data)) == record.Digest
}
