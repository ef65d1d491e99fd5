package loader

import (
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/raster"
)

// A lookup says how a sample fared in the cache.
type lookup uint8

const (
	miss     lookup = iota
	overflow        // a miss that the cache then had no room for
	hit
)

// lookupOf returns the lookup of an input that the cache has been offered.
func (l *Loader) lookupOf(in input, index int) lookup {
	if in.cached != nil {
		return hit
	}
	_, pixels := in.record.Image.(*raster.Image)
	if keepable := pixels || in.record.Image == nil; keepable && l.cache.Get(index) == nil {
		return overflow
	}
	return miss
}

// cacheIsWarm reports whether there is a cache, and it has had an epoch's steps to fill.
func (l *Loader) cacheIsWarm() bool {
	return l.opts.Cache != CacheNone && l.meter.read().Batches >= l.course.startOf(1).batches
}

func (s *Stats) countLookup(l lookup) {
	if l == hit {
		s.CacheHits++
		return
	}
	s.CacheMisses++
	if l == overflow {
		s.overflows++
	}
}

// cacheAdvice names the cure if over a twentieth of the lookups missed for a cause that has one.
func (l *Loader) cacheAdvice(s Stats) error {
	o, few := &l.opts, (s.CacheHits+s.CacheMisses)/20
	moving := s.CacheMisses > few && o.Shard.Count > 1 && !o.Sticky && l.quota == nil && (o.Shuffle || o.Endless)
	full := s.overflows > few
	sticky, size := setting.Switch("Sticky", "sticky"), setting.Flag("CacheBytes", "cache-size", "")
	switch {
	case moving && full:
		return setting.Errorf("this host gets other samples in each epoch, and the cache is full: set %v, and if misses remain raise %v", sticky, size)
	case moving:
		return setting.Errorf("this host gets other samples in each epoch: set %v", sticky)
	case full:
		return setting.Errorf("the cache is full: raise %v", size)
	}
	return nil
}
