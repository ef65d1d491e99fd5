package spec

// ScanOffset returns the offset of an acScan's field from its table of short
// codes, which is where the kernels' pointer is.
func ScanOffset(field string) int {
	return Offset("acScan", field) - Offset("acScan", "code") - Offset("symbolTable", "short")
}

// TableOffset is ScanOffset for a field of the scan's symbolTable.
func TableOffset(field string) int {
	return Offset("symbolTable", field) - Offset("symbolTable", "short")
}

// Size returns the bytes in a struct.
func Size(structName string) int { return int(sizes.Sizeof(scope().Lookup(structName).Type())) }

// MaxQuickCorrections returns how many corrections may follow a code and its sign, for
// one load of 57 bits to hold those and the next symbol's index.
func MaxQuickCorrections() int { return 57 - 17 - Const("symbolBits") }
