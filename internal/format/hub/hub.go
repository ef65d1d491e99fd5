// Package hub reads what Hugging Face's datasets library says of a data set: in a Parquet
// file's metadata, and in the front matter of README.md.
package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MetadataKey is where a Parquet file keeps its features.
const MetadataKey = "huggingface"

// Classes are the names of each ClassLabel column, by the column's name, such as objects.category.
type Classes map[string][]string

func join(outer, inner string) string { return strings.TrimPrefix(outer+"."+inner, ".") }

// ParseFeatures reads the value of a file's [MetadataKey].
func ParseFeatures(text string) (Classes, error) {
	var metadata struct{ Info struct{ Features any } }
	if err := json.Unmarshal([]byte(text), &metadata); err != nil {
		return nil, fmt.Errorf("its features are not JSON: %w", err)
	}
	classes := Classes{}
	return classes, classes.addJSON("", metadata.Info.Features)
}

func (c Classes) addJSON(column string, feature any) error {
	if list, ok := feature.([]any); ok && len(list) == 1 {
		return c.addJSON(column, list[0])
	}
	fields, _ := feature.(map[string]any)
	switch kind, typed := fields["_type"].(string); {
	case kind == "ClassLabel":
		return c.add(column, fields["names"])
	case typed:
		return c.addJSON(column, fields["feature"]) // of a list
	}
	for name, inner := range fields {
		if err := c.addJSON(join(column, name), inner); err != nil {
			return err
		}
	}
	return nil
}

// addYAML takes a feature, or a list of named ones.
func (c Classes) addYAML(column string, feature any) (err error) {
	switch feature := feature.(type) {
	case []any:
		for _, field := range feature {
			named, _ := field.(map[string]any)
			err = cmp.Or(err, c.addYAML(join(column, fmt.Sprint(named["name"])), field))
		}
	case map[string]any:
		if label, ok := feature["class_label"].(map[string]any); ok {
			return c.add(column, label["names"])
		}
		for _, key := range []string{"dtype", "struct", "list", "large_list", "sequence"} {
			err = cmp.Or(err, c.addYAML(column, feature[key]))
		}
	}
	return err
}

// add takes a list of names, or a map from the numbers from 0 up.
func (c Classes) add(column string, names any) error {
	byNumber := map[string]any{}
	switch names := names.(type) {
	case []any:
		for i, name := range names {
			byNumber[strconv.Itoa(i)] = name
		}
	case map[any]any:
		for number, name := range names {
			byNumber[fmt.Sprint(number)] = name
		}
	case map[string]any:
		byNumber = names
	}
	for i := range len(byNumber) {
		name, ok := byNumber[strconv.Itoa(i)]
		if !ok {
			return fmt.Errorf("the class %d of %s has no name", i, column)
		}
		c[column] = append(c[column], fmt.Sprint(name))
	}
	return nil
}

// A Config is one of the data sets in a repository.
type Config struct {
	Name    string
	Default bool
	Splits  []Split // nil if the README does not say where its files are
	Classes Classes
}

// A Split is the patterns of some files, from the README's folder. If it has no name, theirs tell their splits.
type Split struct {
	Name     string
	Patterns []string
}

// oneOrMore is a list in YAML, or its only item.
type oneOrMore[T any] []T

func (l *oneOrMore[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(l))
	}
	*l = make([]T, 1)
	return node.Decode(&(*l)[0])
}

// dataFiles are a split's patterns. A pattern alone is the training split's.
type dataFiles struct {
	Split string
	Path  oneOrMore[string]
}

func (d *dataFiles) UnmarshalYAML(node *yaml.Node) error {
	type fields dataFiles
	if node.Kind == yaml.MappingNode {
		return node.Decode((*fields)(d))
	}
	d.Split = "train"
	return node.Decode(&d.Path)
}

var (
	frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\r?\n(.*?\n)---`)
	ourKeys     = regexp.MustCompile(`(?m)^(configs|dataset_info):`)
)

// ParseCard returns the configs that a README.md describes, if any.
func ParseCard(text string) (configs []Config, _ error) {
	matter := frontMatter.FindStringSubmatch(text)
	if matter == nil || !ourKeys.MatchString(matter[1]) {
		return nil, nil
	}
	var card struct {
		Configs []yaml.Node
		Infos   oneOrMore[struct {
			Name     string `yaml:"config_name"`
			Features any
		}] `yaml:"dataset_info"`
	}
	if err := yaml.Unmarshal([]byte(matter[1]), &card); err != nil {
		return nil, err
	}
	for _, node := range card.Configs {
		c, err := parseConfig(&node)
		if err != nil {
			return nil, err
		}
		configs = append(configs, c)
	}
	for _, info := range card.Infos {
		name := cmp.Or(info.Name, "default")
		i := slices.IndexFunc(configs, func(c Config) bool { return c.Name == name })
		if i < 0 {
			i, configs = len(configs), append(configs, Config{Name: name})
		}
		configs[i].Classes = Classes{}
		if err := configs[i].Classes.addYAML("", info.Features); err != nil {
			return nil, err
		}
	}
	return configs, nil
}

func parseConfig(node *yaml.Node) (Config, error) {
	var stored struct {
		Name    string `yaml:"config_name"`
		Default bool
		Folder  string               `yaml:"data_dir"`
		Files   oneOrMore[dataFiles] `yaml:"data_files"`
	}
	if node.Kind == yaml.ScalarNode { // older cards list only the names
		return Config{Name: node.Value}, nil
	}
	if err := node.Decode(&stored); err != nil {
		return Config{}, err
	}
	c := Config{Name: cmp.Or(stored.Name, "default"), Default: stored.Default}
	if stored.Files == nil && stored.Folder != "" {
		stored.Files = []dataFiles{{Path: []string{"**"}}}
	}
	for _, files := range stored.Files {
		s := Split{Name: files.Split}
		for _, pattern := range files.Path {
			s.Patterns = append(s.Patterns, path.Join(stored.Folder, pattern))
		}
		c.Splits = append(c.Splits, s)
	}
	return c, nil
}
