package modelconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// settings holds an image processor's keys. A number is 0 if it is not set.
type settings struct {
	convertRGB, resize, crop, rescale, normalize, pad bool

	size              size
	bareIsSquare      bool // a size that is one number is a square, and not a shorter side
	filter            filter
	cropSize, padSize pair
	factor            float64
	mean, std         channels

	// The rest belong to a few classes each.
	cropShare            float64
	offset, includeTop   bool
	bgr                  bool
	maxSize              int // the longer side, beside a size that is one number
	keepAspect           bool
	multiple, divisor    int
	patch                pair
	patches, merge       int
	frames               int
	minPixels, maxPixels int
	tiled                bool
	canvases             []pair
	tileSize             size
	minTiles, maxTiles   int
}

// inertKeys change no image's arrays in any class. They are about the file, the device, labels, text, video or sound.
// The Python package gives every dict a version.
const inertKeys = `image_processor_type feature_extractor_type processor_class video_processor_type auto_map transformers_version version
	device disable_grouping return_tensors use_fast image_seq_length image_seq_len chat_template video_sampling
	format do_convert_annotations return_segmentation_masks do_reduce_labels reduce_labels mask_size mask_pad_size
	ocr_lang tesseract_config pan_and_scan_max_num_crops pan_and_scan_min_crop_size pan_and_scan_min_ratio_to_activate
	ignore_index num_labels tokenizer_class chunk_length dither feature_size hop_length n_fft n_samples nb_max_frames
	padding_side padding_value return_attention_mask sampling_rate`

func listed(key string, lists ...string) bool {
	return slices.ContainsFunc(lists, func(list string) bool { return slices.Contains(strings.Fields(list), key) })
}

func (s *settings) setters(c class) setters {
	largest := maxSide
	if c.sizeIsArea {
		largest = maxPixels
	}
	return setters{
		"do_convert_rgb":    set(&s.convertRGB, parseSwitch),
		"do_resize":         set(&s.resize, parseSwitch),
		"size":              set(&s.size, sizeUpTo(largest)),
		"default_to_square": set(&s.bareIsSquare, parseSwitch),
		"resample":          set(&s.filter, parseFilter),
		"do_center_crop":    set(&s.crop, parseSwitch),
		"crop_size":         set(&s.cropSize, parsePair),
		"do_rescale":        set(&s.rescale, parseSwitch),
		"rescale_factor":    set(&s.factor, between(1e-6, 1e3)),
		"do_normalize":      set(&s.normalize, parseSwitch),
		"image_mean":        set(&s.mean, parseMean),
		"image_std":         set(&s.std, parseStd),
		"do_pad":            set(&s.pad, parseSwitch),
		"pad_size":          set(&s.padSize, parsePair),
		"data_format":       only("channels_first"),
		"input_data_format": only("channels_last"),

		"crop_pct":              set(&s.cropShare, parseCropShare),
		"rescale_offset":        set(&s.offset, parseSwitch),
		"include_top":           set(&s.includeTop, parseSwitch),
		"do_flip_channel_order": set(&s.bgr, parseSwitch),
		"max_size":              set(&s.maxSize, upTo(maxSide)),
		"keep_aspect_ratio":     set(&s.keepAspect, parseSwitch),
		"ensure_multiple_of":    set(&s.multiple, upTo(1024)),
		"size_divisor":          set(&s.divisor, upTo(1024)),
		"patch_size":            set(&s.patch, parsePair),
		"max_num_patches":       set(&s.patches, upTo(1<<20)),
		"max_soft_tokens":       set(&s.patches, upTo(1<<20)),
		"merge_size":            set(&s.merge, upTo(16)),
		"pooling_kernel_size":   set(&s.merge, upTo(16)),
		"temporal_patch_size":   set(&s.frames, upTo(16)),
		"min_pixels":            set(&s.minPixels, upTo(maxPixels)),
		"max_pixels":            set(&s.maxPixels, upTo(maxPixels)),
		"crop_to_patches":       set(&s.tiled, parseSwitch),
		"do_image_splitting":    set(&s.tiled, parseSwitch),
		"image_grid_pinpoints":  set(&s.canvases, listOf(1, maxTiles, parsePair)),
		"max_image_size":        set(&s.tileSize, sizeUpTo(maxSide)),
		"min_patches":           set(&s.minTiles, upTo(maxTiles)),
		"max_patches":           set(&s.maxTiles, upTo(maxTiles)),
		"max_image_tiles":       set(&s.maxTiles, upTo(maxTiles)),

		// Switches for what no recipe does.
		"apply_ocr":            only(false),
		"use_square_size":      only(false),
		"do_pan_and_scan":      only(false),
		"return_row_col_info":  only(false),
		"aspect_ratio_setting": only("anyres"),
	}
}

var (
	parseMean      = channelsBetween(-1e6, 1e6)
	parseStd       = channelsBetween(1e-6, 1e6)
	parseCropShare = between(0.01, 100)
)

// only accepts one value, or null.
func only(want any) func(any) error {
	return func(v any) error {
		if v != nil && v != want {
			return fmt.Errorf("only %v has a recipe", want)
		}
		return nil
	}
}

// read lays a config's keys over the class's defaults.
func (s *settings) read(config object, c class) error {
	keys, err := parseObject([]byte("{" + commonDefaults + c.defaults + "}"))
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		switch {
		case listed(key, c.ignores, inertKeys), strings.HasPrefix(key, "_"):
		case key == "size" && !config.has(key): // the one null that leaves a default
		case keys[key] != nil:
			keys[key] = config[key]
		case config.has(key):
			return unknownKey(key)
		}
	}
	if keys.has("min_pixels") && keys.has("max_pixels") { // they overrule a size, however that is spelt
		delete(keys, "size")
	}
	// Of the two old spellings, OWL-ViT's overrules its new one, and DETR's yields.
	if keys.has("rescale") {
		keys["do_rescale"] = keys["rescale"]
	}
	if keys.has("pad_and_return_pixel_mask") && config["do_pad"] == nil {
		keys["do_pad"] = keys["pad_and_return_pixel_mask"]
	}
	if err := s.setters(c).store(keys); err != nil {
		return err
	}
	if s.size.side != 0 {
		s.size = s.size.settled(s.bareIsSquare)
		s.size.longest = s.maxSize
	}
	return nil
}

func unknownKey(key string) error {
	return fmt.Errorf("the key %.80q is not understood, and may change the pixels: remove it if it does not", key)
}
