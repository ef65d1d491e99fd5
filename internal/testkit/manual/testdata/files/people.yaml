version: 2
steps:
  - crops: {max: 20}
  - crop_and_resize: {box: {arg: box}, size: [256, 192], margin: 0.125, keep_aspect: true}
  - normalize: {mean: 0.5, std: 0.5}
