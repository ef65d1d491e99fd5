package decode

import (
	"image"
	"runtime"
	"sync/atomic"
)

// busyCores counts those on which decoders that share cores are reading.
var busyCores atomic.Int64

// takeCores returns how many cores a read is to use. releaseCores must follow.
func (d *Decoder) takeCores(region image.Rectangle, factor int) int {
	if d.Cores < 2 {
		return 1
	}
	wanted, limit := 1, 0
	if c, ok := d.codec.(*jpegCodec); ok {
		wanted = c.Parts(region, factor)
	}
	if wanted > 1 {
		limit = min(d.Cores, runtime.GOMAXPROCS(0))
	}
	for {
		busy := busyCores.Load()
		if n := max(min(wanted, limit-int(busy)), 1); busyCores.CompareAndSwap(busy, busy+int64(n)) {
			return n
		}
	}
}

func (d *Decoder) releaseCores(n int) {
	if d.Cores >= 2 {
		busyCores.Add(-int64(n))
	}
}
