package dataset

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// shardTotal is the part of a shard's name that changes when shards are added.
var shardTotal = regexp.MustCompile(`-of-\d+(-[0-9a-f]+)?`)

// Catalog implements [Cataloger]. A name is the row's, and then the path that its image was stored with, if any.
func (s *parquetSamples) Catalog(ctx context.Context, _ []string) (Catalog, error) {
	c := Catalog{Names: make([]string, s.Len()), Labels: s.labels, Columns: s.cells}
	return c, concurrently(len(s.groups), func(group int) error {
		g, start := s.groups[group], 0
		if group > 0 {
			start = s.ends[group-1]
		}
		first, _ := slices.BinarySearch(s.lines, int32(start+1))
		end, _ := slices.BinarySearch(s.lines, int32(s.ends[group]+1))
		f, paths := s.files[g.file], make([]string, s.ends[group]-start)
		if column := f.columns[s.pathColumn]; column != nil && first < end {
			cells, err := f.ReadCells(ctx, g.number, column)
			if err != nil {
				return in(f.path, err)
			}
			copy(paths, cells[0])
		}
		file := shardTotal.ReplaceAllString(f.path, "")
		for i := first; i < end; i++ {
			row := int(s.lines[i]) - 1 - start
			c.Names[i] = strings.TrimSuffix(file+"#"+strconv.Itoa(g.firstRow+row)+"/"+paths[row], "/")
		}
		return nil
	})
}
