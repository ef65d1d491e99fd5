// Package property sizes property tests.
package property

import "testing"

// Trials returns n, or a quarter of it under -short, which is for emulators and the race detector.
func Trials(n int) int {
	if testing.Short() {
		return n / 4
	}
	return n
}
