//go:build !purego

package kernels

import (
	"bytes"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A simdStore holds a store's tables for assembly. gen/arm64/store.go explains them.
type simdStore struct {
	vectors [9][4]float32
	chains  [4][3]struct{ high, low [4]float32 } // in place of each of the scales: a gain, a first and a second
	factors int                                  // that those need, if the store has chains
	planes  int                                  // zero if the channels stay interleaved
	plane   [4]int                               // of each incoming channel
	least   int                                  // the pixels in the shortest row that assembly takes

	moves bool // bytes change only their places, and the bits of flip
	flip  int

	// Other bytes are looked up: that costs no more than computing them, and needs no division.
	lookUps []planeTable
}

// halfScale makes up for taking a byte as a float16.
const halfScale = 1 << 24

func (z *simdStore) set(s *Store) {
	const period = 12 // bytes after which an interleaved row's coefficients repeat
	channels := len(s.channels)
	if s.chains != nil {
		z.factors = factorsIn(s.chains)
	}
	switch flip, moves := s.onlyMoves(); {
	case moves && (s.planar || s.channels[0].from != 0):
		z.moves, z.flip, z.least = true, int(flip), 16
		for c, ch := range s.channels {
			z.plane[ch.from] = c
		}
	case s.out.Size() == 1:
		z.setLookUps(s)
	case s.irregular && s.chains == nil, slices.ContainsFunc(s.channels, func(ch storeChannel) bool { return !finite(float32(ch.scale * halfScale)) }):
		z.least = math.MaxInt
	case channels == 1 || s.planar && channels <= 4:
		z.planes, z.least = channels, 16
		for c, ch := range s.channels {
			z.plane[ch.from] = c
			for i := range 4 {
				z.setCoefficients(ch.from, i, s, c)
			}
		}
	case !s.planar && period%channels == 0:
		z.least = 4 * period / channels
		for i := range 2 * period {
			ch := s.channels[i%channels]
			z.setCoefficients(i%period/4, i%4, s, i%channels)
			shuffle := slice.Cast[uint16](z.vectors[[]int{3, 7, 8}[i/8]][:])
			shuffle[i%8] = uint16(i-i%channels+ch.from-i/8*4) | 0xff00
		}
	default:
		z.least = math.MaxInt
	}
}

// setCoefficients gives a lane of a vector those of the stored channel c.
func (z *simdStore) setCoefficients(vector, lane int, s *Store, c int) {
	if s.chains == nil {
		z.vectors[vector][lane], z.vectors[4+vector][lane] = s.channels[c].scale*halfScale, s.channels[c].offset
		return
	}
	chain := &s.chains[c]
	z.vectors[4+vector][lane] = chain.offset
	for k, f := range [...]factor{{chain.gain.high * halfScale, chain.gain.low * halfScale}, chain.first, chain.second} {
		z.chains[vector][k].high[lane], z.chains[vector][k].low[lane] = f.high, f.low
	}
}

func (z *simdStore) setLookUps(s *Store) {
	alike := !s.planar
	for c, ch := range s.channels {
		z.lookUps = append(z.lookUps, planeTable{&s.table[c][0], ch.from})
		alike = alike && ch.from == c && bytes.Equal(s.table[c], s.table[0])
	}
	switch {
	case alike:
		z.lookUps, z.least = z.lookUps[:1], (leastLookUp+len(s.channels)-1)/len(s.channels)
	case len(s.channels) <= 4:
		z.least = leastLookUp
	default:
		z.least = math.MaxInt
	}
}

func (z *simdStore) convert(s *Store, dst, src []byte, w, plane, _ int) bool {
	if !anySIMD() || w < z.least {
		return false
	}
	channels := len(s.channels)
	switch {
	case z.moves && s.planar:
		moveToPlanesNEON(&dst[0], &src[0], w, channels, z.flip, z.plane[0]*plane, z.plane[1]*plane, z.plane[2]*plane, z.plane[3]*plane)
	case z.moves:
		moveToBGRNEON(&dst[0], &src[0], w, channels, z.flip)
	case z.lookUps == nil:
		z.convertToFloats(s.out, &dst[0], &src[0], w*channels/max(z.planes, 1), plane)
	case s.planar:
		for c, p := range z.lookUps {
			lookUpPlaneNEON(&dst[c*plane], &src[0], w, p.table, channels, p.from)
		}
	default:
		lookUpPixels(dst, src, w*channels/len(z.lookUps), z.lookUps)
	}
	return true
}

// convertToFloats stores n pixels as planes, or n interleaved values.
func (z *simdStore) convertToFloats(dtype raster.DType, dst, src *byte, n, plane int) {
	p0, p1, p2, p3 := z.plane[0]*plane, z.plane[1]*plane, z.plane[2]*plane, z.plane[3]*plane
	table := &z.vectors[0][0]
	switch {
	case z.factors == 1:
		storeChain1NEON(dst, src, n, z.planes, table, p0, p1, p2, p3)
	case z.factors == 2:
		storeChain2NEON(dst, src, n, z.planes, table, p0, p1, p2, p3)
	case z.factors == 3:
		storeChain3NEON(dst, src, n, z.planes, table, p0, p1, p2, p3)
	case dtype == raster.Float32:
		storeFloat32NEON(dst, src, n, z.planes, table, p0, p1, p2, p3)
	case dtype == raster.Float16:
		storeFloat16NEON(dst, src, n, z.planes, table, p0, p1, p2, p3)
	default:
		storeBFloat16NEON(dst, src, n, z.planes, table, p0, p1, p2, p3)
	}
}
