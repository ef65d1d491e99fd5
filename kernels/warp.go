package kernels

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/raster"
)

// A Fill says what lies outside an image.
type Fill uint8

// The fills, shown around a row abc.
const (
	Reflect  Fill = iota // cba|abc|cba
	Extend               // aaa|abc|ccc
	Wrap                 // abc|abc|abc
	Constant             // kkk|abc|kkk
)

// fold returns the pixel that stands at position i of a row of n, or -1 for the constant.
func (f Fill) fold(i int64, n int) int {
	length := int64(n)
	switch {
	case i >= 0 && i < length:
		return int(i)
	case f == Extend:
		return int(min(max(i, 0), length-1))
	case f == Wrap:
		return int((i%length + length) % length)
	case f == Reflect:
		i = max(i, -1-i) % (2 * length)
		return int(min(i, 2*length-1-i))
	}
	return -1
}

// A Warp is a resampling by a matrix or by a mesh, with the crop and the orientation after it.
type Warp struct {
	// Matrix takes a point (x, y, 1) of the output to the source's (x·w, y·w, w). Pixel i
	// covers [i, i+1).
	Matrix      [3][3]float64
	Mesh        *Mesh           // if set, it stands in for Matrix, and Orientation may only flip
	Window      image.Rectangle // the part of the output that is kept
	Orientation raster.Orientation
	Nearest     bool // and not bilinear
	Fill        Fill
	Pixel       []byte // the constant fill's bytes

	// Prefetch, if set, says that the source is in the cache, and that this memory will soon be written.
	// A warp leaves memory idle, so it may fetch that meanwhile. It is neither read nor changed.
	Prefetch []byte
}

func (p *Warp) validate(src *raster.Image) error {
	if p.Fill > Constant {
		return fmt.Errorf("unknown fill %d", p.Fill)
	}
	if p.Fill == Constant && len(p.Pixel) != src.PixelBytes() {
		return fmt.Errorf("the fill has %d bytes, and a pixel %d", len(p.Pixel), src.PixelBytes())
	}
	if !p.Window.In(image.Rect(0, 0, raster.MaxSide, raster.MaxSide)) {
		return fmt.Errorf("the window %v is out of range", p.Window)
	}
	if p.Mesh != nil && p.Orientation.Transpose {
		return errors.New("a warp by a mesh cannot be transposed")
	}
	if p.Mesh != nil {
		return p.Mesh.validate()
	}
	for _, row := range p.Matrix {
		if !(max(math.Abs(row[0]), math.Abs(row[1]), math.Abs(row[2])/raster.MaxSide) <= raster.MaxSide) {
			return errors.New("the matrix is not finite, or scales by over a million")
		}
	}
	return nil
}

// Warp hands dst a warped image.
//
// A source coordinate is the sum of a term for the output's column and one for its
// row, each rounded to Q16 in 64 bits. So it depends on neither the window nor how
// the work is cut up. In perspective the terms are float64, and their quotient is rounded.
// A mesh is interpolated across and then down, in float32, and its displacement rounded and added.
// uint8 taps have four Q14 weights that sum to exactly one, and are rounded once.
// float32 taps are mixed across and then down, in float32.
func (w *Workspace) Warp(dst Target, src *raster.Image, p Warp) error {
	if err := dst.accepts(src, p.Orientation.Apply(raster.Size{H: p.Window.Dy(), W: p.Window.Dx()})); err != nil {
		return err
	}
	if err := p.validate(src); err != nil {
		return err
	}
	z, pixel := &w.warper, src.PixelBytes()
	bandW, bandH := roundUp(dst.size.W, blockSide), min(roundUp(dst.size.H, 8), blockSide) // tiles round the height up
	if n := int64(bandW) * int64(bandH) * int64(pixel); n > math.MaxInt/2 {
		return fmt.Errorf("a warp to size %v takes %d bytes of scratch, which is too much for a 32-bit program", dst.size, n)
	}
	z.prepare(&p, src)
	band := w.bandOf(bandW*pixel, bandH)

	// Blocks are written in place as long as what they spill lands on blocks still to come.
	inPlace := 0
	if dst.plain() && !z.tiles {
		inPlace = max(dst.rowBytes-slack, 0) / pixel &^ (blockSide - 1)
	}
	for y := 0; y < dst.size.H; y += blockSide {
		h := min(blockSide, dst.size.H-y)
		z.warpBlocks(dst.rows().skip(y, 0), 0, inPlace, y)
		z.warpBlocks(band, inPlace, dst.size.W, y)
		if done := inPlace * pixel; done > 0 {
			copyRows(dst.rows().skip(y, done), band.skip(0, done), dst.rowBytes-done, h)
		} else {
			w.emit(&dst, y, h, band)
		}
	}
	z.src, z.prefetchDst = raster.Image{}, nil // which belong to the caller
	return nil
}

const coordBits = 16

// A coord is a position in the source, in Q16, with pixel i's centre at i.
type coord struct{ x, y int64 }

// whole returns the pixel at or before c, moved by so many both ways.
func (c coord) whole(by int64) coord { return coord{c.x>>coordBits + by, c.y>>coordBits + by} }

func (c coord) plus(d coord) coord { return coord{c.x + d.x, c.y + d.y} }

// A warper holds the tables of one warp.
type warper struct {
	src        raster.Image
	pixelBytes int
	nearest    bool
	fill       Fill
	pixel      []byte
	size       raster.Size // of the target

	perspective, displaced bool
	affine
	projector
	displacer

	blocks
	scatterer
}

func (z *warper) prepare(p *Warp, src *raster.Image) {
	z.src, z.pixelBytes, z.nearest, z.fill = *src, src.PixelBytes(), p.Nearest, p.Fill
	z.pixel = sized(z.pixel, len(p.Pixel))
	copy(z.pixel, p.Pixel)
	if cpu.Active() == cpu.AVX2 && len(src.Pix) <= cachedBytes { // the other tiers have not been timed with it
		z.prefetchDst = p.Prefetch
	}

	if z.displaced = p.Mesh != nil; z.displaced {
		p.Matrix = [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	}
	across, down := line{lo: p.Window.Min.X, n: p.Window.Dx()}, line{lo: p.Window.Min.Y, n: p.Window.Dy()}
	for i, row := range p.Matrix {
		for j := 0; j < 3 && i < 2; j++ {
			if !p.Nearest { // which wants the pixel that holds the point, not the centre before it
				row[j] = exact.MulAdd(p.Matrix[2][j], -0.5, row[j])
			}
			row[j] *= 1 << coordBits
		}
		across.slope[i], down.slope[i], across.offset[i] = row[0], row[1], row[2]
	}
	if p.Orientation.Transpose {
		across, down = down, across
	}
	across.flip, down.flip = p.Orientation.FlipX, p.Orientation.FlipY
	z.perspective = p.Matrix[2] != [3]float64{0, 0, 1}
	if z.perspective {
		z.projector.prepare(&across, &down)
	} else {
		z.affine.prepare(&across, &down)
	}
	if z.displaced {
		z.displacer.prepare(p.Mesh, &across, &down)
		z.coords = sized(z.coords, blockSide)
	}
	z.size, z.tiles = raster.Size{H: down.n, W: across.n}, !z.perspective && !z.displaced && z.suitsTiles()
	z.moveTo(0, 0)
}

// A line is one output axis's share in the source coordinates of n pixels from lo on.
type line struct {
	slope, offset [3]float64
	lo, n         int
	flip          bool
}

// centre returns where the target's pixel i lies in the output.
func (l *line) centre(i int) float64 {
	if l.flip {
		i = l.n - 1 - i
	}
	return float64(l.lo+i) + 0.5
}

// at returns a centre's share in one of x, y and w.
func (l *line) at(centre float64, axis int) float64 {
	return exact.MulAdd(l.slope[axis], centre, l.offset[axis])
}

// coordAt returns where a pixel of the target comes from.
func (z *warper) coordAt(x, y int) coord {
	if z.perspective {
		return z.project(x, y)
	}
	c := z.cols[x].plus(z.rows[y])
	if z.displaced {
		return c.plus(coord{z.displacement(x, y, 0), z.displacement(x, y, 1)})
	}
	return c
}

// tap returns the source's pixel at (x, y), which may lie outside it.
func (z *warper) tap(x, y int64) []byte {
	col, row := z.fill.fold(x, z.src.W), z.fill.fold(y, z.src.H)
	if col < 0 || row < 0 {
		return z.pixel
	}
	return z.src.Pix[row*z.src.Stride+col*z.pixelBytes:]
}

// The hooks, which warp_*.go define for each architecture.
var (
	// locateSIMD is [terms.locate].
	_ func(spots []spotRow, t *terms, pixel, stride int) bool = locateSIMD

	// projectSIMD sets the first h rows of coords to each pixel's coordinate, less origin.
	_ func(coords []blockTerms, cols, rows *blockRays, origin coord, h int) bool = projectSIMD

	// displaceSIMD is [warper.displaceBlock], given the block's part of the tables.
	_ func(coords []blockTerms, cols *blockTerms, lines []float32, halfLine int, taps []lineTap, e *extent) bool = displaceSIMD

	// sampleSIMD makes the pixels of a block that has been located.
	_ func(z *warper, s *sampling) bool = (*warper).sampleSIMD

	// projectAndSampleSIMD locates and samples a block in perspective, in one pass.
	_ func(z *warper, s *sampling, b *block) bool = (*warper).projectAndSampleSIMD

	// fetchTapsSIMD is [warper.fetchTaps]. Its scratch is a foldScratch, which each build defines too.
	_ func(z *warper, dst rows, b *block, side int) bool = (*warper).fetchTapsSIMD

	// suitsTiles reports whether warpTiles can do this affine warp. That locates and samples a block
	// in one pass, and may round its height up too.
	_ func(z *warper) bool                   = (*warper).suitsTiles
	_ func(z *warper, s *sampling, t *terms) = (*warper).warpTiles
)
