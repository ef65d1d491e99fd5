//go:build !purego

package jpeg

func packBlocksSIMD(heads, bodies *byte, coefs *int16, n int, tables *uint16) (written, changes int) {
	return packBlocksAVX2(heads, bodies, coefs, n, tables)
}

func unpackBlocksSIMD(coefs *int16, heads, bodies *byte, n, headsAhead, bodiesAhead int, tables *byte) (read int) {
	return unpackBlocksAVX2(coefs, heads, bodies, n, headsAhead, bodiesAhead, tables)
}
