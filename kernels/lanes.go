package kernels

// Plain Go works on the four 16-bit lanes of a uint64, or on its two halves. A negative one borrows
// from the next, which adding a bias undoes.
const (
	eachHalf  = 0x00000001_00000001
	eachLane  = 0x0001_0001_0001_0001
	evenBytes = 0xff * eachLane
)

// clampLanes brings lanes of under 1<<14 either way within 0 to 255.
func clampLanes(lanes uint64) uint64 {
	const bias = 1 << 14 * eachLane
	under := func(flags uint64) uint64 { return flags - flags>>14 } // the bits under each that is set
	lanes += bias
	lanes &= under(lanes & bias)
	return (lanes | under((lanes+bias-256*eachLane)&bias)) & evenBytes
}

// spreadLanes gives each of four bytes a lane, in the same order.
func spreadLanes(bytes uint32) uint64 {
	pairs := (uint64(bytes) | uint64(bytes)<<16) & (0xffff * eachHalf)
	return (pairs | pairs<<8) & evenBytes
}

// packLanes undoes spreadLanes.
func packLanes(lanes uint64) uint32 {
	pairs := lanes | lanes>>8
	return uint32(uint16(pairs)) | uint32(pairs>>32)<<16
}
