package recipe

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/manual"
)

func TestEveryOpAndArgumentIsInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../docs/ops.md")
	require.NoError(t, err)
	for name, op := range augment.Ops() {
		row := regexp.MustCompile("(?m)^\\| `" + name + "` \\|([^|]*)\\|").FindSubmatch(page)
		require.NotNil(t, row, "%s has no row", name)
		arguments := strings.ReplaceAll(string(row[1]), "_", "")
		for _, field := range reflect.VisibleFields(reflect.TypeOf(op)) {
			if field.IsExported() && field.Type.Kind() != reflect.Func {
				require.Contains(t, arguments, "`"+strings.ToLower(field.Name)+"`", name)
			}
		}
	}
}

func TestTheRecipesInTheDocsBuild(t *testing.T) {
	built := 0
	for _, page := range manual.Pages(t, "..") {
		for _, block := range page.In("yaml") {
			require.NoError(t, parseAndBuild(block.Code), block.At)
			built++
		}
	}
	require.Positive(t, built)
}

// A fragment is a step, a recipe's key, or an argument of the last step on its line.
func TestTheFragmentsInTheMigrationGuideBuild(t *testing.T) {
	type object = map[string]any
	ops, fixSize := augment.Ops(), object{"resize": object{"size": []int{512, 512}}}
	keyed, ourCell := regexp.MustCompile(`^\w+: `), regexp.MustCompile(`^\|[^|]*\|([^|]*)`)
	built := 0
	for line := range strings.Lines(manual.Read(t, "..", "docs/migrating.md").Prose) {
		var op string
		var arguments object
		cell := ourCell.FindStringSubmatchIndex(line)
		for _, span := range regexp.MustCompile("`[^`]*`").FindAllStringIndex(line, -1) {
			text := line[span[0]+1 : span[1]-1]
			if !keyed.MatchString(text) {
				if cell == nil || span[0] < cell[2] || span[0] >= cell[3] {
					continue // another library's name
				}
				text += ": {}"
			}
			var fragment object
			require.NoError(t, yaml.Unmarshal([]byte(text), &fragment), text)
			recipe := object{"version": 2, "steps": []object{fixSize}}
			if key, _, _ := strings.Cut(text, ":"); ops[key] != nil {
				op = key
				require.IsType(t, arguments, fragment[key], text)
				arguments, _ = fragment[key].(object)
				recipe["steps"] = []object{fixSize, fragment, fixSize}
			} else if _, ok := reflect.TypeFor[augment.Config]().FieldByNameFunc(func(f string) bool { return strings.EqualFold(f, key) }); ok {
				maps.Copy(recipe, fragment)
			} else {
				require.NotEmpty(t, op, "%s is no step, and follows none", text)
				maps.Copy(arguments, fragment)
				recipe["steps"] = []object{fixSize, {op: arguments}, fixSize}
			}
			whole, err := json.Marshal(recipe)
			require.NoError(t, err)
			assert.NoError(t, parseAndBuild(string(whole)), text)
			built++
		}
	}
	require.Positive(t, built)
}
