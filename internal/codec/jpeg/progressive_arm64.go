//go:build !purego

package jpeg

func firstACSIMD(a *acScan, w *workspace, in *reader, coefs []int16, stride int, nonzero []uint64) (done int) {
	if !anySIMD() {
		return 0
	}
	_ = coefs[(len(nonzero)-1)*stride+63]
	return firstACNEON(&a.code.short[0].length, &w.window[0], &in.pos, in.end, &nonzero[0], len(nonzero), &coefs[0], 2*stride)
}

func parseRefinementsSIMD(a *acScan, w *workspace, in *reader, changes []refinement, nonzero []uint64) (done int) {
	if !anySIMD() {
		return 0
	}
	_ = changes[len(nonzero)-1]
	return parseRefinementsNEON(&a.code.short[0].length, &w.window[0], &in.pos, in.end, &nonzero[0], len(nonzero), &changes[0].old, &placesOfOnes[0][0])
}

func refine(coefs []int16, changes []refinement, step int16) {
	if !anySIMD() {
		refineGo(coefs, changes, step)
		return
	}
	_ = coefs[64*len(changes)-1]
	refineNEON(&coefs[0], &changes[0].old, len(changes), int(step))
}
