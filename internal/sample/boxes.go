package sample

import "fmt"

// A BoxFormat says what a box's four numbers are.
type BoxFormat string

// The box formats.
const (
	XYXY   BoxFormat = "xyxy"
	XYWH   BoxFormat = "xywh"
	CXCYWH BoxFormat = "cxcywh"
	YXYX   BoxFormat = "yxyx"
)

// BoxFormats lists the formats, the default first.
var BoxFormats = []BoxFormat{XYXY, XYWH, CXCYWH, YXYX}

// RectOf returns the rectangle that four numbers stand for.
func RectOf[T float32 | float64](box [4]T, f BoxFormat) Rect {
	a, b, c, d := float64(box[0]), float64(box[1]), float64(box[2]), float64(box[3])
	switch f {
	case XYWH:
		return Rect{b, a, b + d, a + c}
	case CXCYWH:
		return Rect{b - float64(d/2), a - float64(c/2), b + float64(d/2), a + float64(c/2)}
	case YXYX:
		return Rect{a, b, c, d}
	}
	return Rect{b, a, d, c}
}

// BoxOf is the reverse of [RectOf].
func BoxOf(r Rect, f BoxFormat) [4]float32 {
	box := [4]float64{r.Left, r.Top, r.Right, r.Bottom}
	switch f {
	case XYWH:
		box = [4]float64{r.Left, r.Top, r.Right - r.Left, r.Bottom - r.Top}
	case CXCYWH:
		box = [4]float64{(r.Left + r.Right) / 2, (r.Top + r.Bottom) / 2, r.Right - r.Left, r.Bottom - r.Top}
	case YXYX:
		box = [4]float64{r.Top, r.Left, r.Bottom, r.Right}
	}
	return [4]float32{float32(box[0]), float32(box[1]), float32(box[2]), float32(box[3])}
}

// MaxJoints bounds the keypoints of one box.
const MaxJoints = 1 << 10

// CheckFlipPairs refuses pairs that do not swap some of so many joints.
func CheckFlipPairs(pairs [][2]int, joints int) error {
	var paired [MaxJoints]bool
	for _, pair := range pairs {
		i, j := pair[0], pair[1]
		if min(i, j) < 0 || max(i, j) >= min(joints, MaxJoints) || i == j || paired[i] || paired[j] {
			return fmt.Errorf("%v must be two joints from 0 to %d that are in no other pair", pair, joints-1)
		}
		paired[i], paired[j] = true, true
	}
	return nil
}
