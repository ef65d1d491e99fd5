package shardio

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/raster"
)

// fingerprint identifies a source and the numbering of its labels. A folder's own
// fingerprint has only names, which a resized copy shares, so some samples are read too.
func (j *job) fingerprint(ctx context.Context, source *dataset.Set) (string, error) {
	const probes = 16
	digest, d, n := sha256.New(), source.Describe(), source.Len()
	fmt.Fprintf(digest, "%d %s %q %d %d %d\n", n, d.Fingerprint, d.Classes, d.FirstLabel, j.Dataset.Offset, j.Dataset.NumClasses)
	var rec dataset.Record
	for i := range min(n, probes) {
		rec.Reset()
		err := source.Read(ctx, i*n/min(n, probes), &rec)
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case errors.Is(err, dataset.ErrStorage):
			return "", fmt.Errorf("%s: %w", rec.Name, err)
		case err != nil:
			fmt.Fprintln(digest, "bad")
			continue
		}
		fmt.Fprintln(digest, len(rec.Encoded), len(rec.EncodedMask), rec.Boxes, rec.BoxLabels, rec.Keypoints)
		digest.Write(rec.Encoded)
		digest.Write(rec.EncodedMask)
		if raw, ok := rec.Image.(*raster.Image); ok {
			digest.Write(raw.Pix)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:16]), nil
}
