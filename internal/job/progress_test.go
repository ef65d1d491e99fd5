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
		var shown []string
		source.ShowIndexing(func(line string, _ bool) time.Duration {
			shown = append(shown, line)
			return 3 * time.Second
		})
		for opened := range 10 {
			source.Dataset.Progress("shards", opened, 9)
			time.Sleep(time.Second)
		}
		assert.Equal(t, []string{"indexed 2 of 9 shards", "indexed 5 of 9 shards", "indexed 8 of 9 shards", "indexed 9 of 9 shards"}, shown)
	})
}
