//go:build purego || !(amd64 || arm64)

package jpeg

func packBlocks(heads, bodies []byte, coefs []int16) (written int, exact bool) {
	return packBlocksGo(heads, bodies, coefs)
}

func unpackBlocks(coefs []int16, heads, bodies []byte, _ lookahead) (read int) {
	return unpackBlocksGo(coefs, heads, bodies)
}
