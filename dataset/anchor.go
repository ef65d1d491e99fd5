package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/fixpix/fixpix/internal/storage"
)

// An anchor is a path that the caller gave, as it was then. While it is there, a missing file is a
// bad sample. Once it has gone, a disk has been unmounted or a bucket deleted, and no sample is to blame.
type anchor struct {
	name string
	info fs.FileInfo
}

// dropAnchors notes a few of the places that were given, and the folders of images and masks.
func (o *opening) dropAnchors(paths []string) {
	const most = 3
	names := []string{o.images, o.masks}
	for _, i := range spread(len(paths), most) {
		names = append(names, paths[i])
	}
	for _, name := range where(names, func(name string) bool { return name != "" }) {
		info, err := o.Stat(o.ctx, name)
		if o.note(name, err); err == nil {
			o.anchors = append(o.anchors, anchor{name, info})
		}
	}
}

// checkRefusals tells a bucket that keeps some names to itself, which were then taken to be missing, from one that
// has begun to refuse all, as when credentials expire.
func (o *opening) checkRefusals() error {
	switch refusal := o.refusal.Load(); {
	case refusal == nil:
		return nil
	case len(o.anchors) == 0:
		return *refusal
	}
	return o.checkAnchors(o.ctx)
}

func (s *store) checkAnchors(ctx context.Context) error {
	for _, a := range s.anchors {
		if err := a.check(ctx, s.FS); err != nil {
			return storage.Fault(fmt.Errorf("the source %s has been lost: %w", a.name, err))
		}
	}
	return nil
}

func (a anchor) check(ctx context.Context, files storage.FS) error {
	now, err := files.Stat(ctx, a.name)
	if err != nil || !now.IsDir() || now.Sys() == nil || os.SameFile(a.info, now) {
		return err
	}
	entries, err := files.ReadDir(ctx, a.name)
	if err == nil && len(entries) == 0 {
		err = errors.New("an empty folder is in its place, as when a disk is unmounted")
	}
	return err
}
