package hub

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFeaturesOfEveryVersion(t *testing.T) {
	const label = `{"_type": "ClassLabel", "names": ["b", "a"]}`
	classes, err := ParseFeatures(`{"info": {"features": {"image": {"_type": "Image"}, "label": ` + label + `, "several": [` + label + `],
		"old": {"_type": "Sequence", "feature": {"category": ` + label + `}}, "new": {"category": {"_type": "List", "feature": ` + label + `}}}}}`)
	require.NoError(t, err)
	names := []string{"b", "a"}
	assert.Equal(t, Classes{"label": names, "several": names, "old.category": names, "new.category": names}, classes)
}

func TestCards(t *testing.T) {
	configs, err := ParseCard(`---
dataset_info:
- config_name: full
  features:
  - name: label
    dtype: {class_label: {names: {'1': a, '0': b}}}
  - name: objects
    sequence:
    - {name: category, dtype: {class_label: {names: {0: 7, 1: c}}}}
  - name: tags
    list: {class_label: {names: [x]}}
configs:
- config_name: full
  default: true
  data_files:
  - {split: train, path: full/train-*}
  - {split: test, path: [a.parquet, ./b.parquet]}
- {config_name: one, data_dir: d, data_files: "*.parquet"}
- {config_name: folder, data_dir: e}
---
# Title
`)
	require.NoError(t, err)
	assert.Equal(t, []Config{
		{"full", true, []Split{{"train", []string{"full/train-*"}}, {"test", []string{"a.parquet", "b.parquet"}}},
			Classes{"label": {"b", "a"}, "objects.category": {"7", "c"}, "tags": {"x"}}},
		{"one", false, []Split{{"train", []string{"d/*.parquet"}}}, nil},
		{"folder", false, []Split{{"", []string{"e/**"}}}, nil},
	}, configs)

	configs, err = ParseCard("---\nNot: [YAML\n---\n")
	require.NoError(t, err)
	assert.Nil(t, configs)

	_, err = ParseCard("---\ndataset_info: {features: [{name: label, dtype: {class_label: {names: {0: a, 2: b}}}}]}\n---\n")
	assert.ErrorContains(t, err, "the class 1 of label has no name")
}
