package recipe

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
)

func TestABudgetReachesTheStepsWhereverTheyAre(t *testing.T) {
	fit := func(patches string) string {
		return "{resize_to_fit: {patches: " + patches + ", multiple: 4, snap: up}}"
	}
	const cut, budgets = "{patchify: {size: 4}}", "\noutput: {budgets: [50]}"
	for text, want := range map[string]string{
		"steps: [" + fit("9") + "," + fit("9") + "," + cut + "]": "steps: [" + fit("9") + "," + fit("50") + "," + cut + "]",

		"steps: [" + fit("99") + ", {training_only: {steps: [" + fit("99") + "]}}, {eval_only: {steps: [" + fit("99") + "]}}," + cut + "]": "steps: [" +
			fit("99") + ", {training_only: {steps: [" + fit("50") + "]}}, {eval_only: {steps: [" + fit("50") + "]}}," + cut + "]",

		"steps: [" + fit("99") + ", {one_of: {steps: [" + fit("9") + "," + fit("99") + "]}}," + cut + "]": "steps: [" +
			fit("99") + ", {one_of: {steps: [" + fit("9") + "," + fit("50") + "]}}," + cut + "]",

		"steps: [" + fit("99") + ", {random_apply: {steps: [" + fit("99") + "]}}," + cut + "]": "steps: [" +
			fit("50") + ", {random_apply: {steps: [" + fit("50") + "]}}," + cut + "]",

		"steps: [" + fit("99") + "]\nbranches: {a: {steps: [" + cut + "]}}": "steps: [" + fit("50") + "]\nbranches: {a: {steps: [" + cut + "]}}",
	} {
		r, err := Parse("", []byte("version: 2\n"+text))
		require.NoError(t, err)
		unchanged, before := *r, r.Fingerprint()
		require.NoError(t, r.SetBudget(50))
		fitted, err := Parse("", []byte("version: 2\n"+want+budgets))
		require.NoError(t, err)
		assert.Equal(t, fitted.Config, r.Config, text)
		assert.Equal(t, before, unchanged.Fingerprint(), "a copy of the recipe keeps its steps")
		_, err = r.Build()
		require.NoError(t, err)
	}

	r := New(&augment.Patchify{Size: augment.Const(4)})
	require.NoError(t, r.SetBudget(50))
	assert.Equal(t, []int{50}, r.Output.Budgets)
}

func TestABudgetKeepsTheNumbersOfGrids(t *testing.T) {
	r := New(augment.Tile{Size: augment.HW(4, 4), Rule: augment.TileByScale, MaxTiles: augment.Const(4)})
	r.Output.Arrays = []augment.OutputArray{{Name: "id", From: augment.FromGridID}}
	require.ErrorContains(t, r.SetBudget(2), "knows them by their numbers")
	require.NoError(t, r.SetBudget(2, 4))
}
