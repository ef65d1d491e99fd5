package recipe

import (
	"bytes"
	"errors"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// amend makes in a recipe's text the changes between two canonical forms of it, and keeps its layout
// and its comments. A change may set a key, and may not remove a key or a step.
func amend(text []byte, before, after string) ([]byte, error) {
	if before == after {
		return text, nil
	}
	var tree yaml.Node
	var from, to any
	if err := errors.Join(yaml.Unmarshal(text, &tree), yaml.Unmarshal([]byte(before), &from), yaml.Unmarshal([]byte(after), &to)); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(amendNode(tree.Content[0], from, to), encoder.Encode(&tree), encoder.Close())
	return out.Bytes(), err
}

func amendNode(n *yaml.Node, from, to any) (err error) {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	if keys, ok := to.(map[string]any); ok {
		old, _ := from.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if !reflect.DeepEqual(old[key], keys[key]) {
				err = errors.Join(err, amendNode(valueOf(n, key), old[key], keys[key]))
			}
		}
		return err
	}
	old, _ := from.([]any)
	if items, ok := to.([]any); ok && len(items) == len(old) {
		for i := range items {
			err = errors.Join(err, amendNode(n.Content[i], old[i], items[i]))
		}
		return err
	}
	err = n.Encode(to)
	n.Style = yaml.FlowStyle
	return err
}

// valueOf returns the value of a mapping's key, which it adds at the top if it is missing.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	value := &yaml.Node{Kind: yaml.MappingNode}
	mapping.Content = slices.Insert(mapping.Content, 0, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}
