package job

import (
	"fmt"
	"time"
)

// ShowIndexing calls show with a line that counts a source's shards, or its images' sizes, if indexing
// them takes a while. show returns how long to wait before the next call.
func (o *Source) ShowIndexing(show func(line string, finished bool) (pause time.Duration)) {
	const aWhile = 2 * time.Second
	var due time.Time
	shown := false
	o.Dataset.Progress = func(what string, done, total int) {
		if now := time.Now(); done == 0 {
			due, shown = now.Add(aWhile), false
		} else if !now.Before(due) || shown && done == total {
			due, shown = now.Add(show(fmt.Sprintf("indexed %d of %d %s", done, total, what), done == total)), true
		}
	}
}
