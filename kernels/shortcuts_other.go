//go:build purego || !amd64

package kernels

// Only amd64 has a use for these short cuts.

type ramps struct{}

func (*ramps) fit(tables) bool               { return false }
func (*ramps) apply(_, _ []byte, _ int) bool { return false }

func fromGraySIMD(_, _ []byte, _, _ int, _ blender) bool { return false }

func (*taps) trianglesSIMD(*sampler, centers, int) (from, to int) { return 0, 0 }

type scatteredPicks struct{}

func (*scatteredPicks) fit(*picker)                     {}
func (*scatteredPicks) pick(_, _ []byte, _, _ int) bool { return false }

func (*Workspace) weighSquaresSIMD([]float32, *feed, int) bool { return false }
