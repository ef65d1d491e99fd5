package exact

import "math"

// FusedMulAdd returns a*b+c, rounded once on every machine. This file is the only one in
// which CI allows a fused instruction.
func FusedMulAdd(a, b, c float64) float64 { return math.FMA(a, b, c) }
