package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/storage"
)

// A store reads a data set's files. Its errors leave out their names.
type store struct {
	storage.FS
	maxFileBytes int64
	encoding     plaintext.Encoding
	anchors      []anchor
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }
func stem(name string) string      { return strings.TrimSuffix(name, path.Ext(name)) }

// under returns what the paths in a folder start with.
func under(folder string) string {
	if folder == "." {
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/"
}

// parent returns the folder that holds a file or a folder.
func parent(name string) string {
	if origin, rest := storage.SplitAddress(name); path.Base(name) == "." || path.Base(name) == ".." || origin != "" && rest == "" {
		return under(name) + ".."
	}
	folder, _ := path.Split(strings.TrimSuffix(name, "/"))
	if len(folder) > 1 {
		return strings.TrimSuffix(folder, "/")
	}
	return path.Clean(folder)
}

// baseName returns a folder's own name, even if the user called it ".".
func (s *store) baseName(name string) string { return path.Base(s.Abs(name)) }

var absolute = regexp.MustCompile(`^(/|[A-Za-z]:)`)

// holds reports whether a path is in a folder.
func (s *store) holds(folder, name string) bool {
	whole := s.Abs(name)
	if absolute.MatchString(name) && whole != path.Clean(name) { // another system's
		return false
	}
	return strings.HasPrefix(whole+"/", under(s.Abs(folder)))
}

// respell returns the path under which a file exists, if that differs from name only in the
// spelling of accents or the case of the extension, as when a list comes from another system.
func respell(name string, exists func(string) bool) string {
	if base := path.Base(name); base == "." || base == ".." || name == parent(name) || exists(name) {
		return name
	}
	folder, base := under(respell(parent(name), exists)), path.Base(name)
	var others []string
	for _, form := range []string{base, norm.NFC.String(base), norm.NFD.String(base)} {
		for _, ext := range []string{path.Ext(form), extension(form), strings.ToUpper(path.Ext(form))} {
			if other := folder + stem(form) + ext; other != name && !slices.Contains(others, other) {
				others = append(others, other)
			}
		}
	}
	if i := slices.IndexFunc(others, exists); i >= 0 {
		return others[i]
	}
	return name
}

// open returns a file, however its name is spelt.
func (s *store) open(ctx context.Context, name string) (fs.File, error) {
	f, err := s.Open(ctx, name)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return f, err
	}
	fault := s.checkAnchors(ctx)
	name = respell(name, func(name string) bool {
		if fault == nil {
			if _, err = s.Stat(ctx, name); isOutage(err) {
				fault = err
			}
		}
		return err == nil
	})
	if fault != nil {
		return nil, fault
	}
	return s.Open(ctx, name)
}

// isOutage reports whether err is a fault of the storage, other than a refusal. A bucket may refuse
// to say that a name is not there, or to list the folder above a data set.
func isOutage(err error) bool {
	return errors.Is(err, storage.ErrFault) && !errors.Is(err, fs.ErrPermission)
}

// appendFile appends a whole file to buf.
func (s *store) appendFile(ctx context.Context, buf []byte, name string) ([]byte, error) {
	if host, ok := s.FS.(storage.Host); ok {
		if whole, ok := host.AppendFile(ctx, buf, name, s.maxFileBytes); ok {
			return whole, nil
		}
	}
	f, err := s.open(ctx, name)
	if err != nil {
		return buf, err
	}
	defer f.Close()
	return decode.AppendFile(buf, f, decode.Options{MaxFileBytes: s.maxFileBytes})
}

// headBytes is how much of a file its kind is told by.
const headBytes = 4096

func (s *store) readHead(ctx context.Context, name string) ([]byte, error) {
	if storage.IsAddress(name) { // whose server would start to send all of it
		if f, err := s.OpenAt(ctx, name); err == nil {
			defer f.Close()
			return io.ReadAll(io.NewSectionReader(storage.Bind(ctx, f), 0, headBytes))
		} else if !errors.Is(err, storage.ErrNoSeek) {
			return nil, err
		}
	}
	f, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, headBytes))
}

// maxTextBytes holds a list of some thirty million images.
const maxTextBytes = 2<<30 - 1<<20

func (s *store) readText(ctx context.Context, name string) (string, error) {
	large := store{FS: s.FS, maxFileBytes: maxTextBytes}
	data, err := large.appendFile(ctx, nil, name)
	if errors.Is(err, decode.ErrLimit) {
		return "", fmt.Errorf("it has more than %d bytes: split it", maxTextBytes)
	} else if err != nil {
		return "", err
	}
	return s.encoding.Decode(data)
}

// parseFile reads a text file with a parser. Its error names the file.
func parseFile[T any](ctx context.Context, s *store, name string, parse func(string) (T, error)) (v T, err error) {
	text, err := s.readText(ctx, name)
	if err == nil {
		v, err = parse(text)
	}
	return v, in(name, err)
}

// in names the file or the part that an error, if there is one, belongs to.
func in(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
