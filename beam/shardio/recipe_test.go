package shardio

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/recipe"
)

func TestWorkersNeedNoBase(t *testing.T) {
	dir := t.TempDir()
	config, name := filepath.Join(dir, "preprocessor_config.json"), filepath.Join(dir, "r.yaml")
	require.NoError(t, os.WriteFile(config, []byte(`{"image_processor_type": "ViTImageProcessor"}`), 0o600))
	require.NoError(t, os.WriteFile(name, []byte("{version: 2, base: ., steps: [random_resized_crop]}"), 0o600))
	want, err := recipe.Load(name)
	require.NoError(t, err)
	text, err := readRecipe(name)
	require.NoError(t, err)

	require.NoError(t, os.Remove(config))
	got, err := recipe.Parse(name, text)
	require.NoError(t, err)
	assert.Equal(t, want.Fingerprint(), got.Fingerprint())
}
