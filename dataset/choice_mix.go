package dataset

import (
	"slices"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// readEach is readAll, but keeps the sources of a mix apart. It then also returns the length of each.
func (o *opening) readEach(patterns []string, mixed bool) (readings []*reading, paths []string, sizes []int, err error) {
	if !mixed {
		readings, paths, err = o.readAll(patterns)
		return readings, paths, nil, err
	}
	sizes = make([]int, len(patterns))
	for i := range patterns {
		own, origins, err := o.readAll(patterns[i : i+1])
		if readings, paths = append(readings, own...), append(paths, origins...); err != nil {
			return readings, paths, nil, err
		}
		for _, r := range own {
			sizes[i] += r.len()
		}
	}
	if err := o.labelFolders(readings, paths); err != nil {
		return readings, paths, nil, err
	}
	classes := make([]mixedClasses, len(readings))
	for i, r := range readings {
		classes[i] = mixedClasses{paths[i], r.classes(), r.legend, r.gives}
	}
	return readings, paths, sizes, o.checkClassesMatch(classes)
}

// mixedClasses is what one source of a mix says of its classes.
type mixedClasses struct {
	source                 string
	names, legend, targets []string // as in a [reading]
}

func (c mixedClasses) onlyNumbered() bool {
	return c.names == nil && slices.ContainsFunc(c.targets, func(target string) bool { return target == "labels" || target == "boxes" || target == multiHot })
}

// checkClassesMatch refuses a source that only numbers its classes beside one that names them, or
// that shows the same numbers to mean other classes.
func (o *opening) checkClassesMatch(sources []mixedClasses) error {
	if len(o.classes.names) > 0 || o.declines("label") { // a list says what the numbers mean
		return nil
	}
	for _, numbered := range where(sources, mixedClasses.onlyNumbered) {
		for _, other := range sources {
			if other.names != nil || numbered.legend != nil && other.legend != nil && !slices.Equal(numbered.legend, other.legend) {
				return setting.Errorf("%s only numbers its classes, so they cannot be matched by name with those of %s: "+
					"if they are the same, list them in the order of those numbers with %v", numbered.source, other.source, classesOption)
			}
		}
	}
	return nil
}
