package coco

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/raster"
)

// A Shape is an object's pixels, packed as varints. After its kind come either polygons,
// each a count and that many steps on the fine grid, or a height, a width and the lengths
// of alternate runs outside and inside, column by column. An empty one has no pixels.
type Shape []byte

const (
	polygonKind = iota
	runKind
)

// fine is how many times finer than pixels the grid is on which pycocotools traces outlines.
const fine = 5

// maxCoordinate is far outside any image.
const maxCoordinate = 1 << 24

// UnmarshalJSON reads a segmentation: polygons, or run lengths as a list or as text.
func (s *Shape) UnmarshalJSON(data []byte) error {
	switch *s = (*s)[:0]; data[0] {
	case '{':
		return s.unmarshalRuns(data)
	case '[':
		return s.unmarshalPolygons(data)
	case 'n':
		return nil
	}
	return fmt.Errorf("a segmentation holds polygons or run lengths, not %.20s", data)
}

// unmarshalPolygons splits text that is known to be JSON. Polygons are most of a file, and
// this spares them reflection and another scan.
func (s *Shape) unmarshalPolygons(data []byte) error {
	var room [256]float64
	for list := range bytes.SplitSeq(data, []byte("]")) {
		xy := room[:0]
		for text := range bytes.SplitSeq(list, []byte(",")) {
			if text = bytes.Trim(text, "[\" \t\r\n"); len(text) > 0 {
				v, err := strconv.ParseFloat(string(text), 64)
				if err != nil {
					return fmt.Errorf("a polygon holds %.20q, which is not a number", text)
				}
				xy = append(xy, v)
			}
		}
		if err := s.AddPolygon(xy); err != nil {
			return err
		}
	}
	return nil
}

// AddPolygon adds an outline, given as x and y in turn. Fewer than three points enclose nothing.
func (s *Shape) AddPolygon(xy []float64) error {
	if xy = xy[:len(xy)&^1]; len(xy) < 6 {
		return nil
	}
	if len(*s) == 0 {
		*s = append(*s, polygonKind)
	}
	*s = binary.AppendVarint(*s, int64(len(xy)/2))
	var last [2]int64
	for i, v := range xy {
		if !(math.Abs(v) <= maxCoordinate) {
			return fmt.Errorf("a polygon has a coordinate of %v", v)
		}
		at := onGrid(v)
		*s, last[i%2] = binary.AppendVarint(*s, at-last[i%2]), at
	}
	return nil
}

func (s *Shape) unmarshalRuns(data []byte) error {
	var rle struct {
		Size   [2]whole
		Counts json.RawMessage
	}
	if err := json.Unmarshal(data, &rle); err != nil {
		return err
	}
	runs, err := parseRuns(rle.Counts)
	*s = append(*s, runKind)
	for _, n := range slices.Concat(rle.Size[:], runs) {
		*s = binary.AppendVarint(*s, int64(n))
	}
	return err
}

func parseRuns(counts []byte) (runs []whole, err error) {
	if text := ""; bytes.HasPrefix(counts, []byte(`"`)) && json.Unmarshal(counts, &text) == nil {
		return expandRuns(text)
	}
	for text := range bytes.SplitSeq(bytes.Trim(counts, "[]"), []byte(",")) {
		var n whole
		if n.UnmarshalJSON(bytes.TrimSpace(text)) != nil {
			return nil, errors.New("a segmentation's counts are neither text nor whole numbers")
		}
		runs = append(runs, n)
	}
	return runs, nil
}

// expandRuns reads the text form. A number is groups of five bits, the lowest first and the
// last one signed. From the fourth on, it is the difference from the run before last.
func expandRuns(text string) (runs []whole, err error) {
	const more, sign = 0x20, 0x10
	var n whole
	shift := 0
	for _, c := range []byte(text) {
		if c -= '0'; c >= 2*more || shift > 55 {
			return nil, errors.New("a segmentation's counts are damaged")
		}
		n, shift = n|whole(c&(more-1))<<shift, shift+5
		if c&more != 0 {
			continue
		}
		if c&sign != 0 {
			n -= 1 << shift
		}
		if len(runs) > 2 {
			n += runs[len(runs)-2]
		}
		runs, n, shift = append(runs, n), 0, 0
	}
	if shift > 0 {
		return nil, errors.New("a segmentation's counts are cut short")
	}
	return runs, nil
}

func (s *Shape) next() int64 {
	v, n := binary.Varint(*s)
	*s = (*s)[n:]
	return v
}

// Paint sets the shape's pixels, which are those of pycocotools, to id in a mask of packed rows.
func Paint[T any](mask []T, size raster.Size, s Shape, id T) error {
	runs, err := s.AppendRuns(nil, size)
	h := int64(size.H)
	for i := 0; i+1 < len(runs); i += 2 {
		from, to := runs[i], runs[i+1]
		for x, y := from/h, from%h; from < to; x, y = x+1, 0 {
			for ; y < h && from < to; y, from = y+1, from+1 {
				mask[y*int64(size.W)+x] = id
			}
		}
	}
	return err
}

// AppendRuns appends the start and the end of each run of the shape's pixels, counted column by column.
func (s Shape) AppendRuns(runs []int64, size raster.Size) ([]int64, error) {
	if len(s) == 0 {
		return runs, nil
	}
	kind, s := s[0], s[1:]
	if kind == runKind {
		runs, err := s.appendStored(runs, size)
		return runs, fault.Bad(err)
	}
	for len(s) > 0 {
		var at point
		runs = trace(runs, int(s.next()), size, func(int) point {
			at = point{at.x + s.next(), at.y + s.next()}
			return at
		})
	}
	return runs, nil
}

func (s Shape) appendStored(runs []int64, size raster.Size) ([]int64, error) {
	if h, w := s.next(), s.next(); h != int64(size.H) || w != int64(size.W) {
		return runs, fmt.Errorf("its run lengths are for a height of %d and a width of %d, but the image's are %d and %d", h, w, size.H, size.W)
	}
	for at, inside := int64(0), false; len(s) > 0; inside = !inside {
		n := s.next()
		if n < 0 || n > int64(size.H)*int64(size.W)-at {
			return runs, errors.New("its run lengths do not fit the image")
		}
		if inside {
			runs = append(runs, at, at+n)
		}
		at += n
	}
	return runs, nil
}

// A UnitPolygon is an outline of three points or more, as x and y in turn, which run from 0 to 1 across the image.
type UnitPolygon []float64

// AppendRuns is [Shape.AppendRuns].
func (p UnitPolygon) AppendRuns(runs []int64, size raster.Size) ([]int64, error) {
	scaled := func(v float64, side int) int64 {
		return onGrid(min(max(v*float64(side), -maxCoordinate), maxCoordinate))
	}
	return trace(runs, len(p)/2, size, func(i int) point { return point{scaled(p[2*i], size.W), scaled(p[2*i+1], size.H)} }), nil
}

// ShapesOf returns the shapes of the ids from 1 to n in a mask of Uint8 or Uint16. That of an id with no pixel is empty.
func ShapesOf(mask *raster.Image, n int) []Shape {
	shapes, ends := make([]Shape, n), make([]int64, n)
	var start, at int64
	var id int
	endRun := func() {
		if k := id - 1; k >= 0 && k < n {
			if shapes[k] == nil {
				shapes[k] = binary.AppendVarint(binary.AppendVarint(Shape{runKind}, int64(mask.H)), int64(mask.W))
			}
			shapes[k], ends[k] = binary.AppendVarint(binary.AppendVarint(shapes[k], start-ends[k]), at-start), at
		}
	}
	for x := range mask.W {
		for y := range mask.H {
			next := int(mask.Pix[y*mask.Stride+x])
			if mask.DType == raster.Uint16 {
				next = int(binary.NativeEndian.Uint16(mask.Pix[y*mask.Stride+2*x:]))
			}
			if next != id {
				endRun()
				start, id = at, next
			}
			at++
		}
	}
	endRun()
	return shapes
}

// A point is on the fine grid.
type point struct{ x, y int64 }

func onGrid(v float64) int64 { return int64(float64(fine*v) + 0.5) }

// trace appends the runs inside a polygon, whose n corners are asked for in order. They start and end
// where its outline crosses the middle of a column.
func trace(runs []int64, n int, size raster.Size, corner func(int) point) []int64 {
	before, first := len(runs), corner(0)
	from := first
	for i := 1; i < n; i++ {
		to := corner(i)
		runs, from = traceSide(runs, from, to, size), to
	}
	runs = traceSide(runs, from, first, size)
	slices.Sort(runs[before:])
	return runs[:len(runs)-(len(runs)-before)%2]
}

// traceSide follows a line of the fine grid, which takes one step at a time along its
// longer axis and rounds the other. Only the steps across a column's middle are worked out.
func traceSide(edges []int64, a, b point, size raster.Size) []int64 {
	dx, dy := max(b.x-a.x, a.x-b.x), max(b.y-a.y, a.y-b.y)
	left, right := min(a.x, b.x), max(a.x, b.x)
	if dx >= dy && a.x > b.x || dx < dy && a.y > b.y {
		a, b = b, a
	}
	along := func(from, to, steps, step int64) int64 {
		slope := float64(to-from) / float64(steps)
		return int64(float64(from) + float64(slope*float64(step)) + 0.5)
	}
	for column := max(left, 0) / fine; column < int64(size.W); column++ {
		middle := column*fine + fine/2 // the step is between it and the next
		if middle >= right {
			break
		}
		var y int64
		switch {
		case middle < left:
			continue
		case dx >= dy:
			y = min(along(a.y, b.y, dx, middle-a.x), along(a.y, b.y, dx, middle+1-a.x))
		default:
			y = a.y + int64(sort.Search(int(dy), func(step int) bool { return along(a.x, b.x, dy, int64(step)+1) > middle != (a.x > middle) }))
		}
		row := (max(y, 0) + fine/2) / fine // the first whose middle is not above
		edges = append(edges, column*int64(size.H)+min(row, int64(size.H)))
	}
	return edges
}
