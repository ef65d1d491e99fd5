package picture

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsDecoded(t *testing.T) {
	for _, name := range []string{"a.jpg", "n01/A.JPEG", "a.b.Tif", "a.webp", "a.PPM", "a.pnm"} {
		assert.True(t, IsDecoded(name), name)
	}
	for _, name := range []string{"jpg", "a.jpg.txt", "a.png/b", "a.npy", "a.heic", ""} {
		assert.False(t, IsDecoded(name), name)
	}
}
