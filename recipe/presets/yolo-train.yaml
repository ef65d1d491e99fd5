# Ultralytics' detection training: a mosaic that is zoomed and shifted, HSV gains and a flip. 640x640, from 0 to 1, with normalised centre boxes.
version: 2
targets:
  boxes: {max: 300, format: cxcywh, normalized: true, min_visibility: 0.1, min_side: 2, max_aspect: 100}
steps:
  - resize: {longer: 640, antialias: false}
  - mosaic: {size: 1280, center: [0.25, 0.75], value: 114}
  - random_affine: {zoom: [0.5, 1.5], shift: [0.05, 0.05], fill: constant, value: 114} # a tenth of 640
  - center_crop: {size: 640}
  - random_hsv: {hue: 0.015, saturation: 0.7, value: 0.4}
  - random_flip
  - rescale: {scale: 1/255}
output: {dtype: float32, layout: nchw}
