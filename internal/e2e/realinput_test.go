//go:build unix

package e2e

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/agy-review/agy-review/internal/result"
)

// TestRealChanges reviews changes between related files of Go's source, from a
// line or two upwards: 200 of them at its full size.
func TestRealChanges(t *testing.T) {
	t.Parallel()
	total, largest := 6, 300_000.0
	if full() {
		total, largest = 200, 1_200_000
	}
	const smallest = 100
	pairs := realPairs(t)
	random := rand.New(rand.NewPCG(1, 2))
	var all []result.Result
	for i := range total {
		size := int(smallest * math.Pow(largest/smallest, math.Sqrt(float64(i)/float64(total-1))))
		start := random.IntN(len(pairs))
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			w := emptyWorld(t)
			w.layOver(slices.Concat(pairs[start:], pairs[:start]), size)
			all = append(all, w.deliver(120000))
		})
	}
	if len(all) != total {
		t.Fatalf("only %d of %d changes were reviewed", len(all), total)
	}

	var sizes []int
	fed, parts, echoes := 0, 0, 0
	for _, res := range all {
		size := 0
		for _, f := range res.Files {
			size += f.Bytes
		}
		sizes, fed = append(sizes, size), fed+min(res.Delivery.Parts, 1)
		parts, echoes = parts+res.Delivery.Parts, echoes+res.Delivery.LineEchoes
	}
	t.Logf("%d changes, with diffs of %d to %d bytes; %d fed, in %d parts, %d of them with a line echo",
		len(all), slices.Min(sizes), slices.Max(sizes), fed, parts, echoes)
	if parts == 0 || full() && echoes*10 < parts*9 {
		t.Error("too few parts have a line echo")
	}
}
