package dataset

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// numberClasses returns the classes of a data set as far as the chosen split needs them. The training
// split's come first, and each later split adds those that are new.
func (o *opening) numberClasses(own []string, splits []split, chosen int) (all []string, err error) {
	if len(own) == 0 || len(o.classes.names) > 0 {
		return own, nil
	}
	names, order := namesOf(splits), make([]int, len(splits))
	training := o.withSplit("").candidates(names)
	mayTrain := func(i int) bool {
		return training == nil && kindOf(names[i]) == "" && !mentions(names[i], minorSplitWords)
	}
	rank := func(i int) int {
		if slices.Contains(training, i) || mayTrain(i) {
			return -1
		}
		return cmp.Or(slices.Index([]string{"train", "trainval", "val", "test"}, kindOf(names[i]))+1, 5)
	}
	for i := range order {
		order[i] = i
	}
	counts := make([]int, len(splits)) // where no name says which is for training, it is likely to have most classes
	for i, s := range splits {
		if mayTrain(i) && s.classes != nil && len(splits) <= maxSplits {
			classes, err := s.classes()
			o.note(s.name, err) // any other error comes again if it matters
			counts[i] = len(classes)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(rank(a)-rank(b), counts[b]-counts[a]) })
	for _, i := range order[:slices.Index(order, chosen)] {
		if splits[i].classes == nil {
			continue
		}
		earlier, err := splits[i].classes()
		if o.note(names[i], err); err == nil {
			all, err = extended(all, earlier)
		}
		if err != nil {
			return nil, setting.Errorf("its classes are numbered as in the split %s, unless %v lists them: %w", names[i], classesOption, err)
		}
		if whole, err := extended(all, own); err == nil && len(whole) == len(all) {
			return all, nil
		}
	}
	return extended(all, own)
}

// numberAsNeighbours gives a split that was named by its own path, such as data/val or data/val/labels.csv, the
// numbers of the splits beside it.
func (o *opening) numberAsNeighbours(r *reading, name string) {
	const maxAbove = 2
	own, below := r.classes(), ""
	for above := 0; len(own) > 0 && !r.numbered && above <= maxAbove; above++ {
		var splits []split
		base := o.baseName(name)
		if kind := kindOf(base); kind == "train" {
			return
		} else if kind != "" {
			splits = o.folder(parent(name)).neighbours(base, below, own)
		}
		if len(splits) > 1 {
			if all, err := o.numberClasses(own, splits, slices.Index(namesOf(splits), base)); err == nil {
				r.numbering = all
			}
			return
		}
		name, below = parent(name), "/"+base+below
	}
}

// neighbours returns the split named base and the others of its data set, for their classes at the path below.
// They are no part of the source, so one that is damaged, or has none of the classes own, does not count.
func (f folder) neighbours(base, below string, own []string) (splits []split) {
	for _, name := range f.splitsLike(base) {
		inner := below
		if kindOf(below) != "" { // as in val/val.csv
			inner = strings.ReplaceAll(below, base, name)
		}
		splits = append(splits, split{name: name, classes: func() ([]string, error) {
			classes, err := f.o.withSplit("").classesAt(f.join(name) + inner)
			f.o.note(f.join(name)+inner, err)
			if whole, err := extended(classes, own); err == nil && len(whole) == len(classes)+len(own) {
				return nil, nil
			}
			return classes, nil
		}})
	}
	return splits
}

// splitsLike returns the names that differ from base only in their split, base among them. If none is for
// training, it returns those that say no more than their split, as train_mini and val do.
func (f folder) splitsLike(base string) []string {
	names := slices.Concat(f.subfolders, f.others)
	if !slices.Contains(names, base) {
		return nil
	}
	names = where(names, func(name string) bool { return path.Ext(name) == path.Ext(base) && kindOf(name) != "" })
	alike := where(names, func(name string) bool { return slices.Equal(parseSplit(name).rest, parseSplit(base).rest) })
	isBare := func(name string) bool {
		s := parseSplit(stem(name))
		s.rest = where(s.rest, func(w string) bool { return !slices.Contains(annotationWords, w) && !slices.Contains(partWords, w) })
		return s.isBare()
	}
	if f.o.withSplit("").candidates(alike) == nil && isBare(base) {
		return where(names, isBare)
	}
	return alike
}

// classesAt returns the classes of the source at a path, for as little work as it can.
func (o *opening) classesAt(name string) ([]string, error) {
	p, err := o.inspect(name)
	if err != nil {
		return nil, err
	}
	for _, f := range formats() {
		if f.name == "masks" { // they name no classes, and looking for them would list every folder
			continue
		}
		switch splits, err := p.offer(f); {
		case err != nil:
			return nil, err
		case len(splits) == 0 || p.leavesToFolders(splits):
		case p.isDir && f.takes != 0: // only settling tells whether those annotations are the folder's
			return classesByReading(p.open)()
		default:
			return p.classesOfSplit(splits)
		}
	}
	return nil, nil
}

// classesByReading serves a format that has no quicker way to its classes.
func classesByReading(read func() (*reading, error)) func() ([]string, error) {
	return func() ([]string, error) {
		r, err := read()
		if err != nil {
			return nil, err
		}
		return r.classes(), r.abandon(nil)
	}
}
