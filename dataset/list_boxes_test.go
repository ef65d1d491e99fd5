package dataset

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/sample"
)

func TestAStrayBoxDoesNotTurnFractionsIntoPixels(t *testing.T) {
	files := layout("a.png", "list.csv", "image,xmin,ymin,xmax,ymax\na.png,.25,.25,.5,.5\na.png,.5,.5,.75,.75\na.png,.25,.25,75,.75\n")
	opts := Options{FS: files, Targets: &augment.Targets{Boxes: &augment.BoxTarget{}}}
	_, _, err := readAll(t, opts, "list.csv")
	require.ErrorContains(t, err, "2 boxes run from 0 to 1, but not [0.25 0.25 75 0.75]")

	opts.Targets.Boxes.InputNormalized = true
	records, _, err := readAll(t, opts, "list.csv")
	if assert.NoError(t, err) {
		assert.True(t, records[0].BoxesNormalized)
	}
}

func TestBoxesWhoseNamesDoNotSayAreNeverMisread(t *testing.T) {
	for _, c := range []struct{ header, row, field string }{
		{"bbox", "[%v %v %v %v]", ""}, {"boxes", "[%v %v %v %v]", ""}, {"x,y,w,h", "%v,%v,%v,%v", ""}, {"a,b,c,d", "%v,%v,%v,%v", "a,b,c,d"},
	} {
		for _, format := range sample.BoxFormats {
			for _, n := range []int{1, 3, 40} {
				if c.header == "x,y,w,h" && format != augment.XYWH && format != augment.CXCYWH {
					continue
				}
				random, list := rand.New(rand.NewPCG(1, 0)), "image,"+c.header+"\n"
				for range n {
					x, y := 50*random.Float64(), 50*random.Float64()
					box := sample.BoxOf(sample.Rect{Top: y, Left: x, Bottom: y + 20, Right: x + 20}, format)
					list += "a.png," + fmt.Sprintf(c.row, box[0], box[1], box[2], box[3]) + "\n"
				}
				opts := Options{FS: layout("a.png", "list.csv", list), Targets: &augment.Targets{Boxes: &augment.BoxTarget{}}}
				if c.field != "" {
					opts.Fields = map[string]string{"boxes": c.field}
				}
				records, _, err := readAll(t, opts, "list.csv")
				if format != augment.XYWH || n < 40 {
					require.ErrorContains(t, err, "say which with targets.boxes.input_format", list)
					opts.Targets.Boxes.InputFormat = format
					records, _, err = readAll(t, opts, "list.csv")
				}
				require.NoError(t, err, list)
				assert.Equal(t, format, records[0].BoxFormat, list)
			}
		}
	}
}

func TestChosenColumnsOfBoxesGoByTheirNames(t *testing.T) {
	files := layout("a.png", "list.csv", "image,cx,cy,w,h\na.png,8,8,4,4\n")
	assert.Equal(t, augment.CXCYWH, recordsOf(t, Options{FS: files, Fields: map[string]string{"boxes": "cx,cy,w,h"}}, "list.csv")[0].BoxFormat)
}

func TestAllSplitsOfAListSettleItsBoxes(t *testing.T) {
	files := layout("a.png b.png", "list.csv", "image,split,bbox,area\na.png,train,[1 1 8 8],64\na.png,train,[2 1 9 9],81\nb.png,val,[4 4 8 8],64\n")
	assert.Equal(t, augment.XYWH, recordsOf(t, Options{FS: files, Split: "val"}, "list.csv")[0].BoxFormat)
}

func TestBoxesInDoubtArePassedOverUnlessAskedFor(t *testing.T) {
	s := openSet(t, Options{FS: layout("a.png", "list.csv", "image,label,bbox\na.png,cat,[4 4 8 8]\n")}, "list.csv")
	assert.Equal(t, []string{"labels"}, s.Describe().Targets)
	assert.Contains(t, s.Describe().String(), "the boxes in bbox, whose format a recipe must give")
	require.ErrorContains(t, s.Check(t.Context(), augment.Needs{Targets: boxesOnly}), "opened without Options.Targets")
}
