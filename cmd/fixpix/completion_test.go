package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// After the words comes cobra's directive: 0 allows files, 4 forbids them, and 16 asks for folders.
func TestCompletion(t *testing.T) {
	inWorkspace(t)
	put(t, "clever.yml", nil)
	for line, want := range map[string]string{
		"run cl":                  "clip clever.yml :0",
		"run clip cl":             ":0",
		"preview pets/":           ":0",
		"demo --recipe k":         "keras :0",
		"run clip pets --out p":   ":16",
		"run clip pets --cache e": "none encoded packed decoded :4",
	} {
		assert.Equal(t, strings.Fields(want), strings.Fields(succeeds(t, "__complete "+line)), line)
	}
	assert.Contains(t, succeeds(t, "completion bash"), "__start_fixpix")
}
