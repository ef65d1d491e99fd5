//go:build purego || !(amd64 || arm64)

package jpeg

func firstACSIMD(*acScan, *workspace, *reader, []int16, int, []uint64) (done int) { return 0 }

func parseRefinementsSIMD(*acScan, *workspace, *reader, []refinement, []uint64) (done int) { return 0 }

func refine(coefs []int16, changes []refinement, step int16) { refineGo(coefs, changes, step) }
