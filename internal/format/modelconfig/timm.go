package modelconfig

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

const timmDefaults = `{"input_size": [3, 224, 224], "interpolation": "bicubic", "crop_mode": "center", "crop_pct": 0.875,
	"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}`

// timmInertKeys are about the weights, the labels, or sizes that timm takes only on request.
const timmInertKeys = `url file state_dict hf_hub_id hf_hub_filename source architecture tag custom_load
	test_input_size test_crop_pct min_input_size fixed_input_size pool_size test_pool_size first_conv classifier
	num_classes label_offset label_names label_descriptions license description origin_url paper_name paper_ids notes`

// timmRecipe returns the recipe of timm's transform for evaluation, which works on Pillow's images.
func timmRecipe(config object) ([]byte, error) {
	w := writer{backend: Pillow}
	mode, err := w.readTimm(config)
	if err != nil {
		return nil, fmt.Errorf("pretrained_cfg: %w", err)
	}
	w.comment("timm's transform for evaluation.")
	to := w.cropSize
	larger, padding := pair{w.enlarged(to.h, w.cropShare), w.enlarged(to.w, w.cropShare)}, ""
	switch {
	case mode == "squash":
		w.resizeExactly(larger)
	case mode == "border":
		w.resizeStep("resize_to_fit", pair{}, larger, "within: %v, rounding: half_even", larger)
		padding = fmt.Sprintf(", value: %v", w.meanLevels())
	case larger.h == larger.w:
		w.resizeTo(size{shortest: larger.h})
	default:
		w.filter = bilinear // timm does not pass the config's on
		w.resizeStep("resize_to_fit", larger, pair{}, "cover: %v, rounding: half_even", larger)
	}
	w.cropStep(to, ", rounding: half_even"+padding)
	w.normalizeStep(w.mean, 255)
	w.endImage()
	if w.err != nil {
		return nil, fmt.Errorf("pretrained_cfg: %w", w.err)
	}
	return w.text(), nil
}

// meanLevels returns the colour of the mean.
func (w *writer) meanLevels() channels {
	levels := make(channels, len(w.mean))
	for i, mean := range w.mean {
		if levels[i] = math.RoundToEven(255 * mean); levels[i] < 0 || levels[i] > 255 {
			w.failf("mean must be from 0 to 1, to fill a border with")
		}
	}
	return levels
}

// readTimm lays a config's keys over timm's defaults, and returns its crop_mode.
func (s *settings) readTimm(config object) (mode string, err error) {
	if config == nil {
		return "", errors.New("it must be an object")
	}
	keys, err := parseObject([]byte(timmDefaults))
	if err != nil {
		return "", err
	}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		switch {
		case !config.has(key) || listed(key, timmInertKeys):
		case keys[key] == nil:
			return "", unknownKey(key)
		default:
			keys[key] = config[key]
		}
	}
	filters := map[string]filter{"nearest": nearest, "bilinear": bilinear, "bicubic": bicubic, "lanczos": lanczos, "box": box, "hamming": hamming}
	var interpolation string
	err = setters{
		"input_size":    set(&s.cropSize, parseInputSize),
		"interpolation": set(&interpolation, oneOf(slices.Sorted(maps.Keys(filters))...)),
		"crop_mode":     set(&mode, oneOf("center", "squash", "border")),
		"crop_pct":      set(&s.cropShare, parseCropShare),
		"mean":          set(&s.mean, parseMean),
		"std":           set(&s.std, parseStd),
	}.store(keys)
	s.filter = filters[interpolation]
	return mode, err
}

func parseInputSize(v any) (pair, error) {
	shape, err := listOf(3, 3, upTo(maxSide))(v)
	if err != nil {
		return pair{}, err
	}
	if shape[0] != 3 {
		return pair{}, errors.New("it must have 3 channels")
	}
	return pair{shape[1], shape[2]}, nil
}
