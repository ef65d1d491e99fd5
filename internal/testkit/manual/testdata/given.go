// Package given has the names that a Go block in the manual may use without declaring them.
// Released blocks use them too, so add names and change none.
package given

import (
	"context"
	"fmt"
	"image"
	"log"
	"os"
	"testing"

	"gorgonia.org/tensor"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/camera"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/dense"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/infer/oip"
	"github.com/fixpix/fixpix/infer/remote"
	"github.com/fixpix/fixpix/infer/tflite"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

var (
	ctx context.Context
	err error
	i   int

	buffer, chroma, data, jpegBytes, luma []byte

	at, elsewhere image.Point
	batch         *augment.Batch
	d, other      decode.Decoder
	dst           *raster.Image
	img           image.Image
	photos        *tensor.Dense
	pipe          *augment.Pipeline
	pixels        *raster.Image
	predicted     augment.Rect
	boxes         []augment.Rect

	step func(...any)
)
