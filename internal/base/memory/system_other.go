//go:build !linux

package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// systemLimits knows the machine's memory, and only this process's use of it.
func systemLimits(u usage) []Limit {
	total, err := memlimit.FromSystem()
	if err != nil {
		return nil
	}
	size := int64(min(total, math.MaxInt))
	return []Limit{{Name: "the machine's memory", Size: size, Free: size - u.held}}
}
