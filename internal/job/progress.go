package job

import "time"

// ShowIndexing calls show with the count of a source's shards, if opening them takes a while. show
// returns how long to wait before the next call.
func (o *Source) ShowIndexing(show func(opened, total int) (pause time.Duration)) {
	const aWhile = 2 * time.Second
	var due time.Time
	o.Dataset.Progress = func(opened, total int) {
		if now := time.Now(); opened == 0 {
			due = now.Add(aWhile)
		} else if !now.Before(due) {
			due = now.Add(show(opened, total))
		}
	}
}
