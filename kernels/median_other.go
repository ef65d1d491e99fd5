//go:build purego || !(amd64 || arm64)

package kernels

import "github.com/fixpix/fixpix/raster"

func medianSIMD(*Workspace, *collector, *raster.Image, int) bool { return false }
