//go:build purego || !(amd64 || arm64)

package kernels

type foldScratch struct{}

func projectSIMD(_ []blockTerms, _, _ *blockRays, _ coord, _ int) bool { return false }
func locateSIMD(_ []spotRow, _ *terms, _, _ int) bool                  { return false }

func displaceSIMD([]blockTerms, *blockTerms, []float32, int, []lineTap, *extent) bool { return false }

func (*warper) sampleSIMD(*sampling) bool                   { return false }
func (*warper) fetchTapsSIMD(rows, *block, int) bool        { return false }
func (*warper) suitsTiles() bool                            { return false }
func (*warper) warpTiles(*sampling, *terms)                 {}
func (*warper) projectAndSampleSIMD(*sampling, *block) bool { return false }
