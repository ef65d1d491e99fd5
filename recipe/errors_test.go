package recipe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
)

// steps starts a recipe whose first step is on line 3.
const steps = "version: 1\nsteps:\n"

// faults holds recipes, and how each one's error goes on after the file's name.
var faults = [][2]string{
	{"", ": the recipe is empty"},
	{"# only a comment\n---\n", ": the recipe is empty"},
	{"- flip", ":1: a recipe is a mapping with keys such as version and steps, not a list of 1"},
	{"steps: []", `:1: the recipe has no version: add "version: 2"`},
	{"future: 1\nversion: 3", ":2: version: the recipe needs a newer fixpix"},
	{"version: 0", ":1: version: must be between 1 and"},
	{"version: 1\n---\nversion: 1", ":2: a second document starts here"},
	{"\x89PNG\r\n\x1a\n", ":2: a recipe is YAML or JSON text"},
	{"```yaml\nversion: 1\n```", ":1: a Markdown code fence"},
	{"// mine\n{\"version\": 1}", `:1: a comment starts with "#"`},

	{steps + "\t- flip", ":3: YAML is indented with spaces"},
	{steps + "  - flip:\n\t  mode: vertical\n  - flip", ":4: YAML is indented with spaces"},
	{steps + "  - flip:\n  - flip:\n  - flip:\n - flip:\n  - flip:\n", ":6: not valid YAML"},
	{steps + "  - flip\n  - resize: {size: [1, 2}\n  - flip", ":4: not valid YAML"},
	{steps + "  - flip\n  - *other\n  - flip", ":4: not valid YAML: unknown anchor"},
	{"{\n\"version\": 1,\n\"steps\": []\n\"output\": {}\n}", ":4: not valid JSON"},
	{"{\n\"version\": 1,\n\"steps\": [\n", ":3: not valid JSON: unexpected end"},
	{"{\n\"version\": 1,\n\n\"version\": 1}", `:4: the key "version" is given twice, first on line 2`},
	{steps + "  - !include other.yaml", `:3: the tag "!include" has no meaning`},
	{steps + "  - &a {flip: *a}", ":3: values are nested more than 64 deep"},
	{steps + "  - flip: {<<: 3}", `:3: steps[0].flip.<<: must be a mapping to merge, not "3"`},

	{"version: 1\nouptut: {}", `:2: unknown key "ouptut": did you mean "output"?`},
	{"version: 1\ninput:\n  limits:\n    max_pixel: 1", `:4: input.limits: unknown key "max_pixel": did you mean "max_pixels"?`},
	{"version: 1\ninput: {limits: {max_side: 0}}", ":2: input.limits.max_side: must be between 1 and"},
	{"version: 1\ninput: {background: [0, 256, 0]}", ":2: input.background[1]: must be between 0 and 255, not 256"},
	{"version: 1\ninput: {background: [0, 0]}", ":2: input.background: must be [red, green, blue] or a gray level"},
	{"version: 1\noutput: {dtype: flaot32}", `:2: output.dtype: unknown type "flaot32": did you mean "float32"?`},
	{"version: 1\noutput: {quantize: null}", ":2: output.quantize: null could mean on or off"},
	{"version: 1\noutput: {bgr: 2}", `:2: output.bgr: must be true or false, not "2"`},
	{"version: 1\noutput:\n  layout:\n", ":3: output.layout: must be a name, not empty"},

	{steps + "  flip: {}", `:2: steps: must be a list, with "- " before each step`},
	{steps + "  - flip\n  -", ":4: steps[1]: must be an op"},
	{steps + "  - {}", ":3: steps[0]: names no op"},
	{steps + "  - flip\n  - RandomFlip", `:4: steps[1]: unknown op "RandomFlip": did you mean "random_flip"?`},
	{steps + "  - resize:\n    size: [1, 2]", `:4: steps[0]: a step is one op, but has "resize" and "size": indent`},
	{steps + "  - flip:\n    rot90:", `:4: steps[0]: a step is one op, but has "flip" and "rot90": make each an item`},
	{steps + "  - flip: vertical", `:3: steps[0].flip: must be a mapping such as {mode: ...}, not "vertical"`},
	{steps + "  - flip: {mode:vertical}", `:3: steps[0].flip: unknown key "mode:vertical": put a space after the colon`},
	{steps + "  - rot90:\n      k: 1\n      k: 2", `:5: steps[0].rot90: the key "k" is given twice, first on line 4`},
	{steps + "  - resize: {size: 22.5}", `:3: steps[0].resize.size: must be a whole number, not "22.5"`},
	{steps + "  - resize: {size: 0}", ":3: steps[0].resize.size: height and width must be"},
	{steps + "  - resize: {size: [1, 2, 3]}", ":3: steps[0].resize.size: must be [height, width], not a list of 3"},
	{steps + "  - resize: {size: {h: 1, w: 2}}", ":3: steps[0].resize.size: must be [height, width], or {arg: name}"},
	{steps + "  - resize: {size: {arg: a, default: 1}}", `:3: steps[0].resize.size: unknown key "default"`},
	{steps + "  - resize: {size: {arg: gr\xf6sse}}", ":3: steps[0].resize.size.arg: \"gr\ufffdsse\" is not valid text"},
	{steps + "  - resize: {size: {arg: 'a '}}", `:3: steps[0].resize.size.arg: the name "a " starts or ends with a space`},
	{steps + "  - resize: {size: [22.5, 2]}", `:3: steps[0].resize.size[0]: must be a whole number, not "22.5"`},
	{steps + "  - rot90: {k: 1/2}", ":3: steps[0].rot90.k: must be a whole number"},
	{steps + "  - rot90: {k: 1e30}", ":3: steps[0].rot90.k: must be between"},
	{steps + "  - rotate: {degrees: 045}", `:3: steps[0].rotate.degrees: "045" could be octal or decimal`},
	{steps + "  - rotate: {degrees: 0,5}", `:3: steps[0].rotate: unknown key "5"`},

	{steps + "  - flip\n  - gaussian_blur:\n      probability: 0.5\n      sigma: -1", ":6: steps[1].gaussian_blur.sigma: must"},
	{steps + "  - flip\n  - gaussian_blur:\n      sigma: 1\n      probability: 30", ":6: steps[1].gaussian_blur.probability: must be between 0 and 1"},
	{steps + "  - one_of:\n      probability: 1\n      steps:\n      - flip: {probability: 1, mode: up}", ":6: steps[0].one_of.steps[0].flip.mode: unknown value"},
	{steps + "  - invert: {probability_: 1}", `:3: steps[0].invert: unknown key "probability_": did you mean "probability"?`},
	{steps + "  - invert: {probability: often}", `:3: steps[0].invert.probability: must be a finite number`},
	{steps + "  - resize: {size: 9}\n  - random_crop: {size: 4, probability: 0.5}", ":4: steps[1].random_crop: with a probability, the size after this step depends on the draw"},
	{steps + "  - grayscale: {channels: 1, probability: 0.5}", ":3: steps[0].grayscale: leaves 3 or 1 channels"},
	{steps + "  - rescale:\n      scale: 2\n      probability: 0.5", ":5: steps[0].rescale.probability: this step cannot have one, since the image's type"},

	{"version: 1", ": steps: no step fixes the size"},
	{steps + "  - flip\n  - flip:\n      mode: vertcal", `:5: steps[1].flip.mode: unknown value "vertcal": did you mean "vertical"?`},
	{steps + "  - flip\n  - center_crop", ":4: steps[1].center_crop.size: is required"},
	{steps + "  - flip\n  - center_crop:\n      rounding: floor", ":4: steps[1].center_crop.size: is required"},
	{steps + "  - resize:\n      size:\n      - 0\n      - 5", ":4: steps[0].resize.size: height and width must be"},
	{steps + "  - resize: {size: [2, 2]}\noutput:\n  dtype: int8\n  quantize:", ":6: output.quantize.scale: must be positive"},
	{"{\"version\": 1, \"steps\": [\n\"flip\",\n{\"flip\": {\n\"mode\": \"up\"}}]}", ":4: steps[1].flip.mode: unknown value"},
}

func parseAndBuild(text string) error {
	r, err := Parse("r.yaml", []byte(text))
	if err == nil {
		_, err = r.Build()
	}
	return err
}

func TestErrorsNameTheFileTheLineAndTheCause(t *testing.T) {
	for _, fault := range faults {
		assert.Contains(t, fmt.Sprint(parseAndBuild(fault[0])), "r.yaml"+fault[1], fault[0])
	}
}

func TestOnlyFiniteNumbersAreRead(t *testing.T) {
	for _, number := range []string{".nan", "NaN", ".inf", "-.inf", "Infinity", "1e999", "1/0", "0/0", "1/inf", "1/2/3", "1/", "10%", "true", "[]", `""`, ""} {
		err := parseAndBuild(steps + "  - rotate:\n      degrees: " + number)
		require.ErrorContains(t, err, "r.yaml:4: steps[0].rotate.degrees: must be a finite number", number)
	}
}

func TestBuildKeepsTheConfigError(t *testing.T) {
	var fault *augment.ConfigError
	require.ErrorAs(t, parseAndBuild(steps+"  - center_crop"), &fault)
	assert.Equal(t, "steps[0].center_crop.size", fault.Path)

	_, err := (&Recipe{Config: augment.Config{Steps: []augment.Op{augment.CenterCrop{}}}}).Build()
	require.EqualError(t, err, "steps[0].center_crop.size: is required")

	_, err = Parse("", []byte("version: 1\nsteps: 3"))
	require.ErrorContains(t, err, "line 2: steps: must be a list")
}

// None of these is a good recipe, but only one past a limit is refused for that.
func TestEachLimitIsExact(t *testing.T) {
	for fault, c := range map[string]struct {
		most int
		text func(n int) string
	}{
		"nested more than 64 deep": {64, func(n int) string { return strings.Repeat("[", n) + "1" + strings.Repeat("]", n) }},
		"more than 250000 values":  {250_000, func(n int) string { return "[" + strings.Repeat("1,", n-1) + "]" }},
		"at most 256 bytes":        {256, func(n int) string { return steps + "  - flip: {mode: " + strings.Repeat("a", n) + "}" }},
	} {
		require.NotContains(t, parseAndBuild(c.text(c.most)).Error(), fault)
		require.ErrorContains(t, parseAndBuild(c.text(c.most+1)), fault)
	}
}

func TestLimits(t *testing.T) {
	padded := sampleYAML + strings.Repeat("#", maxBytes-len(sampleYAML))
	require.NoError(t, parseAndBuild(padded))
	require.ErrorContains(t, parseAndBuild(padded+"#"), "at most 1048576 bytes")

	for _, level := range []string{"[*a%[1]d, *a%[1]d]", "{<<: [*a%[1]d, *a%[1]d]}"} {
		bomb := "version: 1\na0: &a0 {x: 1}\n"
		for i := range 25 {
			bomb += fmt.Sprintf("a%[2]d: &a%[2]d "+level+"\n", i, i+1)
		}
		require.ErrorContains(t, parseAndBuild(bomb), "more than 250000 values")
	}
	longNumber := steps + "  - normalize: {mean: [&a 0." + strings.Repeat("1", 100_000) + strings.Repeat(", *a", 1000) + "]}"
	require.ErrorContains(t, parseAndBuild(longNumber), "more than 250000 values")
	require.ErrorContains(t, parseAndBuild(strings.Repeat("[", 100)+strings.Repeat("]", 100)), "nested more than 64 deep")
	require.ErrorContains(t, parseAndBuild(strings.Repeat("[", 100_000)), "exceeded max depth")
	require.ErrorContains(t, parseAndBuild(steps+"  - flip: {mode: "+strings.Repeat("a", 257)+"}"), "at most 256 bytes")
}

func FuzzParse(f *testing.F) {
	f.Add(sampleYAML)
	f.Add(sampleJSON)
	for _, fault := range faults {
		f.Add(fault[0])
	}
	for _, name := range Presets() {
		text, _ := Preset(name)
		f.Add(string(text))
	}
	for name := range augment.Ops() {
		f.Add("version: 1\ninput: {size: [9, 9]}\nsteps: [" + name + "]")
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse("r.yaml", []byte(text))
		if err == nil {
			require.Equal(t, r.Fingerprint(), mustParse(t, text).Fingerprint())
			_, err = r.Build()
		}
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "r.yaml:"), err)
		}
	})
}
