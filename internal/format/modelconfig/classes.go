package modelconfig

import "cmp"

// A family is a way to prepare images, which several classes may share.
type family struct {
	write      func(*writer)
	ignores    string // keys that transformers accepts for it, and does nothing with
	sizeIsArea bool
}

var (
	plain      = family{write: writePlain}
	unpadded   = family{write: writePlain, ignores: "do_pad"}
	resizeOnly = family{write: writePlain, ignores: "do_center_crop do_pad"}
	blip       = family{write: writePlain, ignores: "size_divisor"}
	mobileViT  = family{write: writePlain, ignores: "do_normalize do_pad"}
	floats     = family{write: writeFloats, ignores: "do_pad"}
	convNeXt   = family{write: writeConvNeXt, ignores: "do_pad"}
	poolFormer = family{write: writePoolFormer}
	leViT      = family{write: writeLeViT}
	gemma3     = family{write: writeGemma3, ignores: "do_center_crop do_pad"}
	llava      = family{write: writeLLaVA}
	sam        = family{write: writeSAM}
	sam2       = family{write: writeSAM2}
	detr       = family{write: writeDETR, ignores: "do_center_crop default_to_square"}
	rtDETR     = family{write: writeDETR, ignores: "do_center_crop"}
	dpt        = family{write: writeDPT}
	pixtral    = family{write: writePixtral, ignores: "do_pad"}
	naFlex     = family{write: writeNaFlex, ignores: "size do_center_crop do_pad"}
	gemma4     = family{write: writeGemma4, ignores: "size do_center_crop do_pad"}
	qwen       = family{write: writeQwen, ignores: "do_center_crop do_pad", sizeIsArea: true}
	llavaNeXT  = family{write: writeLLaVANeXT}
	internVL   = family{write: writeInternVL, ignores: "do_center_crop do_pad size_divisor"}
	idefics    = family{write: writeIdefics, ignores: "do_center_crop"}
	mllama     = family{write: writeMllama, ignores: "do_center_crop"}
)

// A class is one of transformers' image processors.
type class struct {
	family
	backends backends

	// defaults are the members of a JSON object, laid over commonDefaults. A class takes just the keys
	// that have a default, which may be null.
	defaults string
}

const commonDefaults = `"do_convert_rgb": true, "do_resize": true, "size": null, "default_to_square": true, "resample": null,
	"do_center_crop": false, "crop_size": null, "do_rescale": true, "rescale_factor": 0.00392156862745098,
	"do_normalize": true, "image_mean": null, "image_std": null, "do_pad": false, "pad_size": null,
	"data_format": null, "input_data_format": null, `

// Parts of several classes' defaults.
const (
	linear = `"resample": 2, `
	cubic  = `"resample": 3, `

	halves   = `"image_mean": 0.5, "image_std": 0.5, `
	imageNet = `"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225], `
	openAI   = `"image_mean": [0.48145466, 0.4578275, 0.40821073], "image_std": [0.26862954, 0.26130258, 0.27577711], `
	raw      = `"do_normalize": false, `

	shorter = `"default_to_square": false, `
	crop224 = `"do_center_crop": true, "crop_size": 224, `

	likeCLIP      = cubic + shorter + crop224 + `"size": {"shortest_edge": 224}`
	likeMobileNet = linear + halves + shorter + crop224 + `"size": {"shortest_edge": 256}`
	likeDETR      = linear + imageNet + shorter + `"size": {"shortest_edge": 800, "longest_edge": 1333}, "max_size": 1333,
		"do_pad": true, "pad_and_return_pixel_mask": null`
	likeQwen    = cubic + openAI + `"patch_size": 14, "merge_size": 2, "temporal_patch_size": 2, "min_pixels": null, "max_pixels": null, `
	likeIdefics = halves + `"resample": 1, "size": {"longest_edge": 1456}, "do_image_splitting": true,
		"max_image_size": {"longest_edge": 364}, "do_pad": true, "return_row_col_info": false`
)

// classes holds each by its name without "ImageProcessor".
var classes = map[string]class{
	// A fixed size.
	"Beit":          {unpadded, both, cubic + halves + `"size": [224, 224], "crop_size": 224`},
	"Blip":          {blip, both, cubic + openAI + `"size": [384, 384]`},
	"DeiT":          {plain, both, cubic + halves + crop224 + `"size": [256, 256]`},
	"DINOv3ViT":     {floats, onlyTorchvision, linear + imageNet + `"size": [224, 224]`},
	"EfficientNet":  {unpadded, both, cubic + halves + `"size": [346, 346], "crop_size": 289, "rescale_offset": false, "include_top": true`},
	"Gemma3":        {gemma3, both, linear + halves + `"size": [224, 224], "do_pan_and_scan": false`},
	"LayoutLMv3":    {unpadded, both, linear + halves + `"size": [224, 224], "apply_ocr": true`},
	"OwlViT":        {plain, both, cubic + openAI + `"size": [768, 768], "crop_size": 768, "rescale": null`},
	"PPChart2Table": {plain, both, cubic + openAI + `"size": [1024, 1024]`},
	"Pvt":           {plain, both, cubic + imageNet + `"size": [224, 224]`},
	"RTDetr":        {rtDETR, both, linear + imageNet + raw + shorter + `"size": [640, 640]`},
	"Sam2":          {sam2, onlyTorchvision, linear + imageNet + `"size": [1024, 1024]`},
	"Sam3":          {sam2, onlyTorchvision, linear + halves + `"size": [1008, 1008]`},
	"Segformer":     {resizeOnly, both, linear + imageNet + `"size": [512, 512]`},
	"Siglip":        {plain, both, cubic + halves + shorter + `"size": [224, 224]`},
	"Tipsv2":        {plain, onlyTorchvision, linear + raw + `"size": [448, 448]`},
	"Tipsv2Dpt":     {plain, onlyTorchvision, linear + raw + `"size": [448, 448]`},
	"ViT":           {plain, both, linear + halves + `"size": [224, 224]`},

	// A shorter side, and then a central crop.
	"Bit":         {plain, both, openAI + likeCLIP},
	"ChineseCLIP": {plain, both, openAI + likeCLIP},
	"CLIP":        {plain, both, openAI + likeCLIP + `, "use_square_size": false`},
	"ConvNext":    {convNeXt, both, cubic + halves + shorter + `"size": {"shortest_edge": 384}, "crop_pct": 0.875`},
	"Levit":       {leViT, both, imageNet + likeCLIP},
	"Llava":       {llava, both, openAI + likeCLIP},
	"MobileNetV1": {plain, both, likeMobileNet},
	"MobileNetV2": {unpadded, both, likeMobileNet},
	"MobileViT":   {mobileViT, both, raw + likeCLIP + `, "crop_size": 256, "do_flip_channel_order": true`},
	"PoolFormer":  {poolFormer, both, imageNet + likeCLIP + `, "crop_pct": 0.9`},

	// The aspect ratio is kept.
	"ConditionalDetr": {detr, both, likeDETR},
	"DeformableDetr":  {detr, both, likeDETR},
	"Detr":            {detr, both, likeDETR},
	"GroundingDino":   {detr, both, likeDETR},
	"PI0":             {plain, onlyTorchvision, cubic + halves + shorter + `"size": {"max_height": 224, "max_width": 224}, "do_pad": true, "pad_size": 224`},
	"Pixtral":         {pixtral, both, cubic + openAI + `"size": {"longest_edge": 1024}, "patch_size": 16`},
	"Sam":             {sam, both, linear + imageNet + `"size": {"longest_edge": 1024}, "do_pad": true, "pad_size": 1024`},
	"DPT":             {dpt, both, cubic + halves + `"size": [384, 384], "keep_aspect_ratio": false, "ensure_multiple_of": 1, "size_divisor": null`},
	"CHMv2": {dpt, onlyTorchvision, cubic + `"image_mean": [0.42, 0.411, 0.296], "image_std": [0.213, 0.156, 0.143], "do_resize": false,
		"size": [384, 384], "keep_aspect_ratio": true, "ensure_multiple_of": 16, "do_pad": true, "size_divisor": 16`},

	// Patches.
	"CohereCompass":  {qwen, both, likeQwen + `"size": {"shortest_edge": 3136, "longest_edge": 1003520}`},
	"Ernie4_5_VLMoe": {qwen, both, cubic + openAI + `"size": {"shortest_edge": 3136, "longest_edge": 4842768}, "patch_size": 14, "merge_size": 2, "temporal_patch_size": 1`},
	"Gemma4":         {gemma4, both, cubic + raw + `"image_mean": 0, "image_std": 1, "patch_size": 16, "max_soft_tokens": 280, "pooling_kernel_size": 3`},
	"Qwen2VL":        {qwen, both, likeQwen + `"size": {"shortest_edge": 3136, "longest_edge": 1003520}`},
	"Siglip2":        {naFlex, both, linear + halves + `"patch_size": 16, "max_num_patches": 256`},

	// Tiles.
	"GotOcr2":  {internVL, both, cubic + openAI + `"size": [384, 384], "crop_to_patches": false, "min_patches": 1, "max_patches": 12`},
	"Idefics3": {idefics, pillowFirst, likeIdefics},
	"Mllama":   {mllama, both, linear + halves + `"size": [224, 224], "do_pad": true, "max_image_tiles": 4`},
	"SmolVLM":  {idefics, pillowFirst, likeIdefics},
	"LlavaNext": {llavaNeXT, both, openAI + likeCLIP + `, "do_pad": true, "aspect_ratio_setting": null,
		"image_grid_pinpoints": [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]`},
}

// untypedModels gives the class of a config that is too old to name one, by its model's model_type.
var untypedModels = map[string]string{
	"beit": "Beit", "data2vec-vision": "Beit", "clip": "CLIP", "deit": "DeiT", "detr": "Detr", "dpt": "DPT",
	"convnext": "ConvNext", "cvt": "ConvNext", "regnet": "ConvNext", "resnet": "ConvNext",
	"levit": "Levit", "poolformer": "PoolFormer", "segformer": "Segformer",
	"swin": "ViT", "swinv2": "ViT", "vit": "ViT", "vit_mae": "ViT", "vit_msn": "ViT",
}

// backends says which back ends a class has.
type backends int

const (
	both        backends = iota // torchvision's by default
	pillowFirst                 // since torchvision lacks the class's filter
	onlyTorchvision
)

// choose returns the back end that transformers gives whoever asks for one.
func (b backends) choose(asked Backend) Backend {
	switch b {
	case onlyTorchvision:
		return Torchvision
	case pillowFirst:
		return cmp.Or(asked, Pillow)
	default:
		return cmp.Or(asked, Torchvision)
	}
}
