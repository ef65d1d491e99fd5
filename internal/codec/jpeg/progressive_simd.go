//go:build !purego && (amd64 || arm64)

package jpeg

// placesOfOnes lists the bits that are set in each byte, the lowest first.
var placesOfOnes = func() (places [256][8]uint8) {
	for b := range places {
		list := places[b][:0]
		for bit := range uint8(8) {
			if b>>bit&1 != 0 {
				list = append(list, bit)
			}
		}
	}
	return places
}()
