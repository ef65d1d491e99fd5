package kernels

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// MaxTiles is the most rows, or columns, of tiles that [Workspace.CLAHE] takes.
const MaxTiles = 256

// A tileEqualizer holds the scratch of CLAHE. It has the tables of two rows of tiles at a time.
type tileEqualizer struct {
	levels rows // gray, or Lab. A pixel's first byte is its level
	step   int  // bytes in such a pixel
	size   raster.Size
	tile   raster.Size

	converted []byte    // the levels, unless the source is those
	row       [2][]byte // on its way to them, or back
	positions []float32 // of each column, in tiles from the first one's centre
	counts    [2][256]int
	tables    [][256]byte // of the last row of tiles that was measured

	// corners has an entry for each gap between tiles' centres, and for the edges. For each level it
	// holds what four tiles make of it, from the lowest byte: upper left and right, lower left and right.
	corners [][256]int32
}

// CLAHE hands dst src with its contrast equalised locally, with OpenCV's bytes. Each tile of a grid
// gets a table from its histogram, clipped at clipLimit times the mean count unless that is 0, and a
// pixel blends the nearest four tables. RGB goes by the L of Lab. A second or a fourth channel is
// kept, and the others are rounded first if they are float32.
func (w *Workspace) CLAHE(dst Target, src *raster.Image, clipLimit float64, grid raster.Size) error {
	if err := dst.acceptsWhole(src); err != nil {
		return err
	}
	if !(clipLimit >= 0) || min(grid.H, grid.W) < 1 || max(grid.H, grid.W) > MaxTiles || src.Channels > 4 {
		return fmt.Errorf("cannot equalise %d channels in %v tiles with a clip limit of %v", src.Channels, grid, clipLimit)
	}
	z := &w.tileEqualizer
	z.read(src)
	z.layOut(grid)
	out, lower := w.collect(&dst), -1 // the lower of the two rows of tiles in hand
	for y := range src.H {
		position := positionAmong(y, z.tile.H)
		upper := floor32(position)
		for lower <= int(upper) {
			if lower++; lower < grid.H {
				z.measure(lower, clipLimit)
			}
			z.moveDown(lower == 0)
		}
		levels, down := w.readable(z.levels.at(y), src.W*z.step+slack, 0), position-upper
		if src.DType == raster.Uint8 && src.Channels <= 2 {
			z.blend(out.row(), levels, down)
		} else {
			z.blend(z.row[0], levels, down)
			z.restore(out.row(), src, y)
		}
		out.done()
	}
	z.levels = rows{}
	return nil
}

// read finds src's levels.
func (z *tileEqualizer) read(src *raster.Image) {
	z.levels, z.step, z.size = rowsOf(src), src.Channels, src.Size
	if src.DType == raster.Uint8 && src.Channels <= 2 {
		return
	}
	if src.Channels == 3 {
		z.step = 4
	}
	n := src.W * z.step
	z.converted, z.row[0], z.row[1] = sized(z.converted, src.H*n+slack), sized(z.row[0], n+slack), sized(z.row[1], n+slack)
	z.levels = rows{pix: z.converted, stride: n}
	for y := range src.H {
		dst, row := z.levels.at(y), src.Row(y)
		if src.DType == raster.Float32 {
			roundRow(z.row[0], slice.Cast[float32](row))
			row = z.row[0]
		}
		pixel.Convert(dst[:n], z.step, row, src.Channels)
		if z.step == 4 {
			labCurves().toLab(dst, dst, src.W)
		}
	}
}

// restore gives the levels in row[0] the form of src's row y. It overruns.
func (z *tileEqualizer) restore(dst []byte, src *raster.Image, y int) {
	if z.step == 4 {
		labCurves().fromLab(z.row[0], z.row[0], src.W)
	}
	n := src.W * src.Channels
	if src.DType == raster.Uint8 {
		pixel.Convert(dst[:n], src.Channels, z.row[0], z.step)
		return
	}
	pixel.Convert(z.row[1][:n], src.Channels, z.row[0], z.step)
	floatRow(slice.Cast[float32](dst)[:n], z.row[1])
	if pixel.HasAlpha(src.Channels) {
		copyAlphaRow(dst, dst[:4*n], src.Row(y), src.Channels, src.DType)
	}
}

// layOut sizes the tiles. Unless the grid divides both sides, OpenCV makes both a pixel longer than fit.
func (z *tileEqualizer) layOut(grid raster.Size) {
	z.tile = raster.Size{H: z.size.H / grid.H, W: z.size.W / grid.W}
	if z.size.H%grid.H != 0 || z.size.W%grid.W != 0 {
		z.tile.H, z.tile.W = z.tile.H+1, z.tile.W+1
	}
	z.positions = sized(z.positions, roundUp(z.size.W, valueBlock))
	for x := range z.positions {
		z.positions[x] = positionAmong(min(x, z.size.W-1), z.tile.W)
	}
	z.tables, z.corners = slice.Resize(z.tables, grid.W), slice.Resize(z.corners, grid.W+1)
}

// positionAmong returns where pixel i lies among tiles of a length, from the first one's centre.
func positionAmong(i, length int) float32 { return float32(float32(i)*(1/float32(length))) - 0.5 }

func floor32(v float32) float32 { return float32(math.Floor(float64(v))) }

// measure makes the tables of a row of tiles. Past the edge a row abc goes on as abc|ba.
func (z *tileEqualizer) measure(tileRow int, clipLimit float64) {
	area := z.tile.H * z.tile.W
	limit := area
	if clipLimit > 0 {
		limit = max(int(min(clipLimit, 256)*float64(area)/256), 1)
	}
	for i := range z.tables {
		z.counts = [2][256]int{}
		left, right := i*z.tile.W, (i+1)*z.tile.W
		for y := tileRow * z.tile.H; y < (tileRow+1)*z.tile.H; y++ {
			row := z.levels.at(mirrorInside(y, z.size.H))[:z.size.W*z.step]
			countLevels(&z.counts, row[min(left*z.step, len(row)):min(right*z.step, len(row))], z.step)
			for x := max(left, z.size.W); x < right; x++ {
				z.counts[0][row[mirrorInside(x, z.size.W)*z.step]]++
			}
		}
		clippedTable(&z.tables[i], &z.counts, limit, area)
	}
}

// countLevels counts pixels in two histograms by turns, so that equal neighbours wait less for each other.
func countLevels(counts *[2][256]int, row []byte, step int) {
	even, odd := &counts[0], &counts[1]
	for ; step == 1 && len(row) > 4; row = row[4:] {
		even[row[0]]++
		odd[row[1]]++
		even[row[2]]++
		odd[row[3]]++
	}
	for ; step == 4 && len(row) > 16; row = row[16:] {
		even[row[0]]++
		odd[row[4]]++
		even[row[8]]++
		odd[row[12]]++
	}
	for i := 0; i < len(row); i += step {
		even[row[i]]++
	}
}

// clippedTable equalises a histogram, with the counts over a limit shared among all levels. What does
// not divide goes to evenly spaced ones.
func clippedTable(table *[256]byte, counts *[2][256]int, limit, area int) {
	kept, excess := &counts[0], area
	for level := range kept {
		kept[level] = min(kept[level]+counts[1][level], limit)
		excess -= kept[level]
	}
	share, rest := excess/256, excess%256
	for i, spacing := 0, 256/max(rest, 1); i < rest; i++ {
		kept[i*spacing]++
	}
	sum, scale := 0, 255/float32(area)
	for level := range kept {
		sum += kept[level] + share
		table[level] = evenByte(float32(sum) * scale)
	}
}

// moveDown makes the lower corners the upper ones, and the tables the lower. At the top they are both.
func (z *tileEqualizer) moveDown(top bool) {
	for i := range z.corners {
		corners, left, right := &z.corners[i], &z.tables[max(i-1, 0)], &z.tables[min(i, len(z.tables)-1)]
		for level := range corners {
			corners[level] = corners[level]>>16&0xffff | int32(left[level])<<16 | int32(right[level])<<24
		}
	}
	if top {
		z.moveDown(false)
	}
}

// blend maps a row's levels, and copies its other bytes. down is the lower tiles' share. It overruns.
func (z *tileEqualizer) blend(dst, src []byte, down float32) {
	if blendTilesSIMD(dst, src, z, down) {
		return
	}
	copy(dst, src[:z.size.W*z.step])
	for x, position := range z.positions[:z.size.W] {
		tile := floor32(position)
		corners, right := z.corners[int(tile)+1][src[x*z.step]], position-tile
		across := func(two int32) float32 {
			return float32(float32(two&0xff)*(1-right)) + float32(float32(two>>8&0xff)*right)
		}
		dst[x*z.step] = evenByte(float32(across(corners)*(1-down)) + float32(across(corners>>16)*down))
	}
}

// The hooks, which clahe_*.go define for each architecture. AVX2 serves the AVX-512 tier too.
var (
	// blendTilesSIMD is [tileEqualizer.blend].
	_ func(dst, src []byte, z *tileEqualizer, down float32) bool = blendTilesSIMD

	// labSIMD is [labTables.toLab] if forward, and else [labTables.fromLab].
	_ func(dst, src []byte, n int, t *labTables, forward bool) bool = labSIMD
)
