package loader

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/dataset"
)

// A polygon, compressed run lengths and a crowd's list of them, which all overlap.
const overlapping = `{"images": [{"id": 1, "file_name": "a.png", "height": 24, "width": 30}], "categories": [{"id": 1}], "annotations": [
	{"image_id": 1, "category_id": 1, "iscrowd": 0, "bbox": [3, 3, 22, 19], "segmentation": [[3.2,2.5,25.7,6.1,14.4,11.3,21.9,22.2,5.5,17.8]]},
	{"image_id": 1, "category_id": 1, "iscrowd": 0, "bbox": [8, 4, 20, 19], "segmentation": {"size":[24,30],"counts":"T62f05L4K5K2NO2N1O1O1O101N1O1O1O2N100O1O2NX1"}},
	{"image_id": 1, "category_id": 1, "iscrowd": 1, "bbox": [2, 5, 20, 15], "segmentation": {"size":[24,30],"counts":[53,15,9,15,9,15,9,15,9,15,9,15,9,15,20,4,20,4,20,4,20,4,20,4,20,4,20,4,20,4,20,4,20,4,20,4,20,4,20,4,196]}}]}`

// The answers are pycocotools's masks, flipped, cropped and sampled by NumPy.
func TestBoxMasksEqualThoseOfPycocotools(t *testing.T) {
	const text = `
targets: {boxes: {max: 3, mask_size: 7}}
steps: [flip, {crop_to_bounding_box: {top: 3, left: 0, size: [20, 24]}}, {resize: {size: [50, 31]}}]`
	files := fstest.MapFS{"a.json": {Data: []byte(overlapping)}, "a.png": {Data: pngOf(t, noise(1, 24, 30))}}
	set, err := dataset.Options{FS: files, Targets: &parse(t, text).Targets}.Open("a.json")
	require.NoError(t, err)
	rows := make([]string, 7)
	for batch, err := range loaderWith(t, text, set, Options{BatchSize: 1}).Batches(t.Context()) {
		require.NoError(t, err)
		for i, inside := range valuesOf[uint8](t, batch, "box_masks") {
			if i >= 7*7 && i%7 == 0 {
				rows[i/7%7] += " "
			}
			rows[i/7%7] += ".#"[inside:][:1]
		}
	}
	require.Equal(t, []string{
		"....### .....## ......#",
		".###### ####### ......#",
		"...#### ####### ......#",
		"....### ..####. ......#",
		"...#### ...###. ......#",
		"..##### ....##. #######",
		".##.... .....#. #######",
	}, rows)
}
