//go:build !linux

package pages

// PreferHuge does nothing on this system.
func PreferHuge([]byte) {}
