package sheet

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"

	"github.com/fixpix/fixpix/raster"
)

// Marks are the targets that are drawn over a picture.
type Marks struct {
	Mask    *Mask
	Objects []Object
}

// A Mask has an id for each pixel of its picture. Id 0 is left clear, and Fill is hatched.
type Mask struct {
	raster.Size
	IDs  []int32
	Fill int32
}

// An Object is a box and its keypoints. Coordinates run from 0 to 1 across the picture.
type Object struct {
	Left, Top, Right, Bottom float32

	Label     int    // picks the colour
	Name      string // written at its corner
	Keypoints []Keypoint
	Mask      *Mask // spans the box; nil if it has none
}

// A Keypoint is a joint that is in view.
type Keypoint struct {
	X, Y float32
	Side Side
}

// A Side tells the two joints of a flip pair apart, so that a wrong swap can be seen.
type Side int

// The sides.
const (
	Unpaired Side = iota
	FirstOfPair
	SecondOfPair
)

var (
	sideColors = [...]color.RGBA{Unpaired: {255, 255, 255, 255}, FirstOfPair: {0, 229, 255, 255}, SecondOfPair: {255, 128, 0, 255}}
	palette    = [...]color.RGBA{
		{120, 160, 255, 255}, {255, 92, 205, 255}, {110, 240, 90, 255}, {255, 214, 10, 255}, {60, 225, 220, 255}, {255, 110, 90, 255},
		{190, 130, 255, 255}, {205, 245, 150, 255}, {255, 165, 50, 255}, {170, 220, 255, 255}, {255, 185, 190, 255},
	}
)

func colorOf(id int) color.RGBA { return palette[max(id, 0)%len(palette)] }

// draw marks the picture that fills canvas.
func (m *Marks) draw(canvas *image.RGBA, tags pen) {
	if m.Mask != nil {
		m.Mask.draw(canvas)
	}
	at := func(x, y float32) image.Point {
		scaled := func(share float32, side int) int { return int(math.Round(float64(share) * float64(side))) }
		return canvas.Rect.Min.Add(image.Pt(scaled(x, canvas.Rect.Dx()), scaled(y, canvas.Rect.Dy())))
	}
	for _, o := range m.Objects {
		if box := (image.Rectangle{Min: at(o.Left, o.Top), Max: at(o.Right, o.Bottom)}); o.Mask != nil {
			o.Mask.draw(canvas.SubImage(box).(*image.RGBA))
		}
	}
	tags.Dst, tags.Src = canvas, paper
	for _, o := range m.Objects {
		box := image.Rectangle{Min: at(o.Left, o.Top), Max: at(o.Right, o.Bottom)}
		outline(canvas, box, colorOf(o.Label))
		if o.Name != "" {
			tags.tag(box, o.Name, colorOf(o.Label))
		}
	}
	for _, o := range m.Objects {
		for _, k := range o.Keypoints {
			disc(canvas, at(k.X, k.Y), 3.6, paper.C)
			disc(canvas, at(k.X, k.Y), 2.6, sideColors[k.Side])
		}
	}
}

// draw tints each region, and outlines it. Ids are often the labels plus one, and so get their boxes' colours.
func (m *Mask) draw(canvas *image.RGBA) {
	size := canvas.Rect.Size()
	idAt := func(x, y int) int32 {
		x, y = min(max(x, 0), size.X-1), min(max(y, 0), size.Y-1)
		return m.IDs[(2*y+1)*m.H/(2*size.Y)*m.W+(2*x+1)*m.W/(2*size.X)]
	}
	for y := range size.Y {
		for x := range size.X {
			switch id, p := idAt(x, y), canvas.Rect.Min.Add(image.Pt(x, y)); {
			case id == 0:
			case id == m.Fill:
				if (x+y)%6 == 0 {
					tint(canvas, p, color.RGBA{160, 160, 160, 255}, 200)
				}
			case id != idAt(x-1, y) || id != idAt(x+1, y) || id != idAt(x, y-1) || id != idAt(x, y+1):
				tint(canvas, p, colorOf(int(id)-1), 255)
			default:
				tint(canvas, p, colorOf(int(id)-1), 110)
			}
		}
	}
}

func tint(canvas *image.RGBA, p image.Point, c color.RGBA, opacity int) {
	mix := func(under, over uint8) uint8 { return uint8((int(under)*(255-opacity) + int(over)*opacity) / 255) }
	under := canvas.RGBAAt(p.X, p.Y)
	canvas.SetRGBA(p.X, p.Y, color.RGBA{mix(under.R, c.R), mix(under.G, c.G), mix(under.B, c.B), 255})
}

func fill(canvas draw.Image, r image.Rectangle, c color.Color) {
	draw.Draw(canvas, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// outline draws just inside a box. One too thin to have a pixel gets one.
func outline(canvas *image.RGBA, box image.Rectangle, c color.Color) {
	box.Max = image.Pt(max(box.Max.X, box.Min.X+1), max(box.Max.Y, box.Min.Y+1))
	const width = 2
	for _, shift := range []image.Point{{box.Dx() - width, 0}, {width - box.Dx(), 0}, {0, box.Dy() - width}, {0, width - box.Dy()}} {
		fill(canvas, box.Intersect(box.Add(shift)), c)
	}
}

func disc(canvas *image.RGBA, center image.Point, radius float64, c color.Color) {
	reach := int(radius) + 1
	for y := -reach; y < reach; y++ {
		for x := -reach; x < reach; x++ {
			if math.Hypot(float64(x)+0.5, float64(y)+0.5) <= radius {
				canvas.Set(center.X+x, center.Y+y, c)
			}
		}
	}
}

// tag writes a name above a box, moved as needed to stay in the picture. A name far wider than
// its box is left out: in a crowd, names would hide the picture.
func (p *pen) tag(box image.Rectangle, name string, background color.Color) {
	size, within := image.Pt(p.MeasureString(name).Ceil()+4, 12), p.Dst.Bounds()
	if size.X > 2*box.Dx() {
		return
	}
	corner := image.Pt(max(min(box.Min.X, within.Max.X-size.X), within.Min.X), max(box.Min.Y-size.Y, within.Min.Y))
	fill(p.Dst, image.Rectangle{Max: size}.Add(corner), background)
	p.write(name, corner.Add(image.Pt(2, 9)), size.X)
}
