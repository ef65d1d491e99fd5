package pages

import (
	"syscall"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// PreferHuge asks that new memory be backed by 2 MB pages, which makes its first touch
// cheap and spares the TLB. Most distributions give them only to those who ask.
func PreferHuge(data []byte) {
	const page = 2 << 20
	if skip := int(-slice.Address(data) % page); len(data) >= skip+page {
		_ = syscall.Madvise(data[skip:][:(len(data)-skip)/page*page], syscall.MADV_HUGEPAGE) // only a hint
	}
}
