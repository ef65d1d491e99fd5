package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"image/jpeg"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/fixpix/fixpix/bench/internal/workload"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
)

// Every peer holds all of the photos decoded, and goes over them in each turn.
const pixelBudget = 64 << 20

// fewPhotos are those under few/, for what would take too long over all of them.
const fewPhotos = workload.BatchSize

// inputs are the photos of a run, and the pictures made of them. All of it is also in dir,
// laid out as package bench and the peers read it.
type inputs struct {
	dir                string
	jpegs              [][]byte
	sets               map[string][][]byte // of files, by their folder
	photos, vga, small []*raster.Image
	skipped            int
}

func stage(folder, dir string, limit int) (in *inputs, err error) {
	in = &inputs{dir: dir}
	if err := in.pick(folder, limit); err != nil {
		return nil, err
	}
	if in.vga, err = workload.VGAPictures(in.jpegs); err != nil {
		return nil, err
	}
	if in.small, err = workload.SmallPictures(in.vga); err != nil {
		return nil, err
	}
	pngs, err := workload.PNGs(in.vga[:min(len(in.jpegs), len(in.vga))])
	if err != nil {
		return nil, err
	}
	in.sets = map[string][][]byte{photoSet: in.jpegs, pngSet: pngs}
	return in, errors.Join(
		writeNumbered(filepath.Join(dir, photoSet), ".jpg", in.jpegs),
		writeNumbered(filepath.Join(dir, "few", photoSet), ".jpg", in.jpegs[:min(len(in.jpegs), fewPhotos)]),
		writeNumbered(filepath.Join(dir, pngSet), ".png", pngs),
		writePixels(dir, in.vga), writePixels(dir, in.small))
}

// pick takes photos from all over the folder, and the same ones each time.
func (in *inputs) pick(folder string, limit int) error {
	var paths []string
	tree := os.DirFS(folder)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case path == ".":
			return err
		case err != nil:
			in.skip(path, err)
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), ".") && !entry.IsDir():
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read the folder %s: %w", folder, errors.Unwrap(err))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	for i, pixels := 0, 0; i < len(paths) && len(in.jpegs) < limit && pixels < pixelBudget; i++ {
		file, photo, err := readPhoto(filepath.Join(folder, paths[i]))
		if err != nil {
			in.skip(paths[i], err)
			continue
		}
		in.jpegs, in.photos = append(in.jpegs, file), append(in.photos, photo)
		pixels += photo.H * photo.W
	}
	if len(in.jpegs) == 0 {
		return fmt.Errorf("%s has no JPEG file that can be used", folder)
	}
	return nil
}

func (in *inputs) skip(path string, why error) {
	const mostNamed = 10
	if in.skipped++; in.skipped <= mostNamed {
		log.Printf("skipped %q: %v", path, why)
	}
}

// readPhoto refuses what some peer could not take.
func readPhoto(path string) ([]byte, *raster.Image, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would hang
		return nil, nil, errors.New("it is not a file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	switch header, err := jpeg.DecodeConfig(f); {
	case err != nil:
		return nil, nil, err
	case header.ColorModel == color.CMYKModel:
		return nil, nil, errors.New("it is CMYK")
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	photo, err := decode.Image(file, 3, decode.Options{})
	return file, photo, err
}

func (in *inputs) String() string {
	text := describe("photos", in.jpegs, in.photos)
	if in.skipped > 0 {
		text += fmt.Sprintf(" (other files skipped: %d)", in.skipped)
	}
	return text
}

func describe(what string, files [][]byte, pictures []*raster.Image) string {
	pixels := mean(pictures, func(m *raster.Image) int { return m.H * m.W })
	return fmt.Sprintf("%d %s of %d KB and %.2f megapixels on average", len(files), what, meanLength(files)/1000, float64(pixels)/1e6)
}

func mean[T any](items []T, of func(T) int) (sum int) {
	for _, item := range items {
		sum += of(item)
	}
	return sum / len(items)
}

func meanLength(files [][]byte) int { return mean(files, func(file []byte) int { return len(file) }) }

func writeNumbered(dir, extension string, files [][]byte) error {
	err := os.MkdirAll(dir, 0o777)
	for i := 0; i < len(files) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%06d%s", i, extension)), files[i], 0o666)
	}
	return err
}

func writePixels(dir string, pictures []*raster.Image) error {
	var pixels [][]byte
	for _, m := range pictures {
		pixels = append(pixels, m.Pix)
	}
	name := fmt.Sprintf("%dx%d.rgb", pictures[0].H, pictures[0].W)
	return os.WriteFile(filepath.Join(dir, name), bytes.Join(pixels, nil), 0o666)
}
