package dataset

import (
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/hub"
)

// A Hub data set's card says which files are in each split of each config, and may name their classes.
const (
	cardName     = "README.md"
	maxBelowCard = 3 // folders, as in data/CONFIG/train
)

// readCard returns the configs in a folder's card. One that is not Unicode is no card.
func (o *opening) readCard(folder string) ([]hub.Config, error) {
	name := under(folder) + cardName
	if !o.has(name) || !strings.Contains(o.headText(name), "---") {
		return nil, nil
	}
	configs, err := parseFile(o.ctx, o.store, name, hub.ParseCard)
	if o.note(name, err); isNotUnicode(err) {
		return nil, nil
	}
	return configs, err
}

// splitsOf returns the splits of a config that a file is in, by its path from the card's folder.
func splitsOf(c hub.Config, name string) (splits []string) {
	for _, s := range c.Splits {
		if !slices.ContainsFunc(s.Patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			continue
		}
		if s.Name == "" {
			s.Name = kindOf(name)
		}
		splits = append(splits, s.Name)
	}
	return distinct(splits)
}

// parquetByCard returns the files of the config that is chosen, as in --split CONFIG/train, or else of the
// default one, and those of the others. It returns nil if the folder has no card that names Parquet files.
func (f folder) parquetByCard() (files fileSplits, unread map[string]fileSplits, err error) {
	if !slices.Contains(f.others, cardName) || !f.holdsShards() {
		return nil, nil, nil
	}
	configs, err := f.o.readCard(f.path)
	if configs == nil {
		return nil, nil, err
	}
	found, err := f.parquetOfConfigs(configs)
	if len(found) == 0 {
		return nil, nil, err
	}
	names := slices.Sorted(maps.Keys(found))
	name, _, chosen := strings.Cut(f.o.split, "/")
	isDefault := func(c hub.Config) bool { return c.Default }
	switch i := slices.IndexFunc(configs, isDefault); {
	case chosen:
	case len(names) == 1:
		name = names[0]
	case i >= 0:
		name = configs[i].Name
	default:
		name = "default"
	}
	if found[name] == nil {
		return nil, nil, setting.Errorf("it holds the configs %.80q: choose one and its split, as in %v", names[:min(len(names), maxShown)], splitOption(names[0]+"/train"))
	}
	files = fileSplits{}
	for split, paths := range found[name] {
		if chosen {
			split = name + "/" + split
		}
		files[split] = paths
	}
	delete(found, name)
	return files, found, nil
}

// parquetOfConfigs returns the files that are there of each config that has any.
func (f folder) parquetOfConfigs(configs []hub.Config) (map[string]fileSplits, error) {
	tree, err := f.tree()
	found := map[string]fileSplits{}
	for _, in := range tree {
		for _, name := range where(in.others, hasParquetName) {
			for _, c := range configs {
				for _, split := range splitsOf(c, strings.TrimPrefix(in.join(name), under(f.path))) {
					if found[c.Name] == nil {
						found[c.Name] = fileSplits{}
					}
					found[c.Name][split] = append(found[c.Name][split], in.join(name))
				}
			}
		}
	}
	return found, err
}

// classesByCard returns the names that the nearest card above a file gives its classes: those of the first config
// that has the file, or of the only one, if that does not say where its files are.
func (o *opening) classesByCard(file string) (hub.Classes, error) {
	name := o.baseName(file)
	for folder, above := parent(file), 0; above <= maxBelowCard; folder, above = parent(folder), above+1 {
		configs, err := o.readCard(folder)
		if err != nil {
			return nil, err
		}
		for _, c := range configs {
			if splitsOf(c, name) != nil || c.Splits == nil && (len(configs) == 1 || strings.HasPrefix(name, c.Name+"/")) {
				return c.Classes, nil
			}
		}
		if configs != nil {
			break
		}
		name = o.baseName(folder) + "/" + name
	}
	return nil, nil
}
