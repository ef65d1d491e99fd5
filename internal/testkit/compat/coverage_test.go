package compat

import (
	"go/constant"
	"go/types"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/frozen"
	"github.com/fixpix/fixpix/internal/testkit/manual"
)

// A release freezes every op, argument and word, so each needs a case by then.
func TestFrozenCasesHaveEveryOpArgumentAndWord(t *testing.T) {
	if !frozen.Releasing() {
		t.Skip("it is a step of making a release")
	}
	assert.Empty(t, uncovered(t, cases("steps.txt"), cases("recipes.txt")), "these need a case in testdata")
}

func TestMissingCasesAreFound(t *testing.T) {
	missing := uncovered(t, []string{"resize: {size: [4, 4], method: area}"}, []string{"output: {layout: nchw}"})
	assert.Subset(t, missing, []string{"op flip", "argument resize.Shorter", "word bicubic", "word nhwc"})
	for _, covered := range []string{"op resize", "argument resize.Size", "word area", "word nchw"} {
		assert.NotContains(t, missing, covered)
	}
}

// uncovered returns the ops, arguments and words that none of the cases has.
func uncovered(t *testing.T, steps, recipes []string) (missing []string) {
	used := map[reflect.Type][]reflect.Value{}
	use := func(ops []augment.Op) {
		for _, op := range ops {
			used[reflect.TypeOf(op)] = append(used[reflect.TypeOf(op)], reflect.ValueOf(op))
		}
	}
	for _, line := range steps {
		use(parse(t, "steps: ["+line+"]").Steps)
	}
	for _, keys := range recipes {
		r := parse(t, keys)
		use(r.Steps)
		for _, branch := range r.Branches {
			use(branch.Steps)
		}
	}
	for name, op := range augment.Ops() {
		uses := used[reflect.TypeOf(op)]
		if uses == nil {
			missing = append(missing, "op "+name)
		}
		for _, field := range reflect.VisibleFields(reflect.TypeOf(op)) {
			if field.IsExported() && field.Type.Kind() != reflect.Func && !setInAny(uses, field) {
				missing = append(missing, "argument "+name+"."+field.Name)
			}
		}
	}
	text := strings.Join(steps, "\n") + "\n" + strings.Join(recipes, "\n")
	for _, word := range words(t) {
		if !regexp.MustCompile(`: ` + regexp.QuoteMeta(word) + `[,}]`).MatchString(text) {
			missing = append(missing, "word "+word)
		}
	}
	return missing
}

func setInAny(ops []reflect.Value, field reflect.StructField) bool {
	for _, op := range ops {
		if !op.FieldByIndex(field.Index).IsZero() {
			return true
		}
	}
	return false
}

// words returns the values of augment's exported constants of named string types, such as MethodArea.
func words(t *testing.T) (words []string) {
	const path = "github.com/fixpix/fixpix/augment"
	pkg, err := manual.NewImporter(t, path).Import(path)
	require.NoError(t, err)
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if !ok || !c.Exported() || c.Val().Kind() != constant.String {
			continue
		}
		if _, named := types.Unalias(c.Type()).(*types.Named); named {
			words = append(words, constant.StringVal(c.Val()))
		}
	}
	return words
}
