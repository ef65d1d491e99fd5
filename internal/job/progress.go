package job

import (
	"fmt"
	"time"
)

// ShowIndexing calls show with a line that counts a source's shards, or its images' sizes, if indexing
// them takes a while. show returns how long to wait before the next call.
func (o *Source) ShowIndexing(show func(line string, finished bool) (pause time.Duration)) {
	const aWhile = 2 * time.Second
	counter := func(what string) func(done, total int) {
		var due time.Time
		shown := false
		return func(done, total int) {
			if now := time.Now(); done == 0 {
				due = now.Add(aWhile)
			} else if !now.Before(due) || shown && done == total {
				due, shown = now.Add(show(fmt.Sprintf("indexed %d of %d %s", done, total, what), done == total)), true
			}
		}
	}
	o.Dataset.Progress, o.Dataset.SizeProgress = counter("shards"), counter("images' sizes")
}
