package job

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestIndexingIsShownOnceItTakesAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var source Source
		var shown []int
		source.ShowIndexing(func(opened, _ int) time.Duration {
			shown = append(shown, opened)
			return 3 * time.Second
		})
		for opened := range 10 {
			source.Dataset.Progress(opened, 9)
			time.Sleep(time.Second)
		}
		assert.Equal(t, []int{2, 5, 8}, shown)
	})
}
