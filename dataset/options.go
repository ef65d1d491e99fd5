package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/internal/storage/shard"
)

// Options says how to open a data set. The zero value is what [Open] takes.
type Options struct {
	// FS holds the paths. If it is nil they are the operating system's, or addresses: see
	// [github.com/fixpix/fixpix/dataset/remote].
	FS fs.FS

	Labels
	Choice

	// MaxFileBytes limits one sample's file, and is [decode.DefaultMaxFileBytes] if zero.
	MaxFileBytes int64

	// IgnoreOrientation is the pipeline's. [Choice.PerBox] needs it for boxes that run from 0 to 1.
	IgnoreOrientation bool

	// Targets, if set, are the pipeline's. A source must give them, passes over all others,
	// and chooses among annotations by them. If it is nil, it gives all that it has.
	Targets *augment.Targets

	// Fields names the feature of a TFRecord, the extension in a tar file or the column of
	// a list that holds the "image", the "label", the "mask", the "boxes", the "box_labels",
	// the "split", an extra or a further image. The empty name stands for none. For other
	// formats a "mask" says which kind: "instances", or how its files' names end. A source
	// refuses a field that it could only ignore.
	Fields map[string]string

	// Split chooses a part of a data set, such as "val". The default is "train", where
	// there are several.
	Split string

	// Format, one of [Formats], says how to read files that are in doubt. Those that it
	// leaves unexplained are then passed over, and not an error.
	Format string

	// Encoding is that of text files without a byte order mark, such as "gbk". The default is UTF-8.
	Encoding string

	// Images is the folder of the images that a list or annotations name, and Masks that of
	// their masks, if they are not in their usual place.
	Images, Masks string

	// AllowOutside lets a list or annotations name files outside the data set's folder.
	AllowOutside bool

	// CacheDir keeps the indexes of shard files and of sizes, and inflated copies of up to CacheBytes in
	// all. The defaults are $FIXPIX_CACHE_DIR or else fixpix in [os.UserCacheDir], and
	// [DefaultCacheBytes].
	CacheDir   string
	CacheBytes int64

	// Progress, if set, is told as "shards" are opened, and indexed if they must be, and as
	// "images' sizes" are found for buckets. The total may grow. The calls of one count never overlap.
	Progress func(what string, done, total int) `json:"-"`
}

// DefaultCacheBytes is the default budget for inflated copies of gzip shards.
const DefaultCacheBytes = 32 << 30

// The options, as errors name them.
var (
	imagesOption  = setting.Flag("Options.Images", "images", "DIR")
	masksOption   = setting.Flag("Options.Masks", "masks", "DIR")
	classesOption = setting.Flag("Labels.Classes", "classes", "")
	offsetOption  = setting.Flag("Labels.Offset", "label-offset", "")
	outsideOption = setting.Switch("Options.AllowOutside", "allow-outside")
	budgetOption  = setting.Flag("Options.CacheBytes", "disk-cache-size", "")
)

func splitOption(name string) setting.Option  { return setting.Text("Options.Split", "split", name) }
func formatOption(name string) setting.Option { return setting.Text("Options.Format", "format", name) }

func fieldOption(role, name string) setting.Option {
	return setting.Entry("Options.Fields", "field", role, name)
}

// An opening is what one call of Open works with. No source keeps it.
type opening struct {
	ctx context.Context
	*store
	*request
	*listing
	cache    *shard.Cache
	progress *progress
	sizes    sizeStore

	split, format string
	images, masks string
	allowOutside  bool
	inArchive     bool
	enclosing     string // the split that an archive is named as
}

// start checks the options, and fills in their defaults.
func (o *Options) start(ctx context.Context) (_ *opening, err error) {
	switch {
	case o.MaxFileBytes < 0:
		return nil, fmt.Errorf("MaxFileBytes cannot be %d", o.MaxFileBytes)
	case o.CacheBytes < 0:
		return nil, fmt.Errorf("CacheBytes cannot be %d", o.CacheBytes)
	case o.Format != "" && !slices.Contains(Formats(), strings.ToLower(o.Format)):
		return nil, suggest.Unknown("format", o.Format, Formats())
	}
	files := &store{FS: storage.Host{}, maxFileBytes: cmp.Or(o.MaxFileBytes, decode.DefaultMaxFileBytes)}
	if o.FS != nil {
		files.FS = storage.FromFS(o.FS)
	}
	if files.encoding, err = plaintext.Named(o.Encoding); err != nil {
		return nil, err
	}
	wanted := &request{targets: o.Targets, fields: maps.Clone(o.Fields), choiceColumns: o.columns()}
	if wanted.perBox, wanted.ignoreOrientation = o.PerBox, o.IgnoreOrientation; o.PerBox {
		wanted.targets = declaringBoxes(o.Targets)
	}
	if wanted.classes, err = o.settle(nil); err != nil {
		return nil, err
	}
	if name, given := o.Fields["image"]; given && name == "" {
		return nil, errors.New("the field of the image cannot be empty")
	}
	clean := func(folder string) string {
		if folder == "" {
			return ""
		}
		return files.Clean(folder)
	}
	cache := o.shardCache()
	return &opening{
		ctx: ctx, store: files, request: wanted, listing: newListing(), cache: cache, progress: &progress{what: "shards", tell: o.Progress},
		sizes: sizeStore{cache: cache, progress: o.Progress},
		split: o.storedSplit(), format: strings.ToLower(o.Format), images: clean(o.Images), masks: clean(o.Masks), allowOutside: o.AllowOutside,
	}, wanted.checkRoles()
}

func (o *Options) shardCache() *shard.Cache {
	c := &shard.Cache{Dir: cmp.Or(o.CacheDir, os.Getenv("FIXPIX_CACHE_DIR")), Budget: cmp.Or(o.CacheBytes, DefaultCacheBytes)}
	if user, err := os.UserCacheDir(); err == nil && c.Dir == "" {
		c.Dir = filepath.Join(user, "fixpix")
	}
	return c
}

// withSplit returns the opening for what lies inside a split, or for another split.
func (o *opening) withSplit(name string) *opening {
	other := *o
	other.split = name
	return &other
}
