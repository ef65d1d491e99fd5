package jpeg

// The kernels' generators read this file as they do workspace.go.
// Run go generate after changing it.

const (
	symbolBits = 10 // that index a symbolTable
	maxRun     = 15 // zeros that one symbol can pass
)

// A symbol is a decoded Huffman code.
type symbol struct {
	length uint8 // of the code
	total  uint8 // the length plus the size
	run    uint8 // the high four bits: zeros before the coefficient, or the class of an empty run
	size   uint8 // the low four: bits of value after the code
}

// A symbolTable decodes plain Huffman symbols, for progressive scans.
type symbolTable struct {
	short   [1 << symbolBits]symbol // zero for a longer code
	limit   [16]uint16              // as in a canonical
	base    [16]int32               // plus a code gives its place in symbols
	symbols [256]symbol
}

// An acScan is the state of a scan of AC coefficients.
type acScan struct {
	first, last, low uint // as in a scan
	band             uint64
	emptyRun         int // blocks still to come that have no new coefficient

	// zeros is the kernels' scratch. It lists the places in the band where a block
	// is still zero, so that a run is one look-up. Sixteen 255s end the list.
	zeros [64 + maxRun + 1]uint8 //nolint:unused // only assembly touches it

	code symbolTable
}

// A refinement is what a scan changes in one block. The masks have a bit for each coefficient.
type refinement struct {
	old         uint64 // those of the band that earlier scans found
	corrections uint64 // a bit for each of old, the last one's lowest
	added       uint64 // those that this scan found
	positive    uint64 // those of added that are above zero
}
