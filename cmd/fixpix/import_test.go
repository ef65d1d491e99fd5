package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAModelGoesWhereverARecipeDoes(t *testing.T) {
	inWorkspace(t)
	put(t, "qwen/preprocessor_config.json", []byte(`{"image_processor_type": "Qwen2VLImageProcessor"}`))
	const flags = " --backend pil --budget 64"

	printed := succeeds(t, "import qwen"+flags)
	assert.Contains(t, printed, "arithmetic: pil")
	put(t, "qwen.yaml", []byte(printed))
	succeeds(t, "run qwen.yaml pets --out printed")
	succeeds(t, "run qwen pets --out loaded"+flags)
	assert.Equal(t, contents(t, "printed"), contents(t, "loaded"))
	assert.Equal(t, []int{32, 64, 1176}, arraysOf(t, contents(t, "loaded")["batch-000000.npz"])["image"].Shape)
	for _, line := range []string{"describe qwen", "preview qwen pets", "check qwen pets", "demo pets --time 1ms --recipe qwen"} {
		succeeds(t, line+flags)
	}
	for _, class := range []string{"Detr", "Mllama"} {
		put(t, class+".json", []byte(`{"image_processor_type": "`+class+`ImageProcessor"}`))
		succeeds(t, "preview "+class+".json pets --count 1")
	}

	fails(t, "run qwen pets --discard", "--budget 1024")
	fails(t, "run qwen pets --discard --budget 0", "each 1 or more")
	fails(t, "run qwen pets --discard --budget 99999999", "--budget: ")
	fails(t, "run qwen.yaml pets --discard --backend pil", "--backend is for a model's folder")
	fails(t, "import qwen --backend fast", "torchvision, pil")
	fails(t, "import pets", "not a model's folder")
}
