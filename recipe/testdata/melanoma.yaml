# The 18 Albumentations transforms that won Kaggle's SIIM-ISIC melanoma contest, at 512x512. Each comment names one or more.
version: 2
steps:
  - transpose: {probability: 0.5} # Transpose
  - random_flip: {mode: horizontal_and_vertical} # VerticalFlip, HorizontalFlip
  - random_brightness: {delta: 51, probability: 0.75} # RandomBrightness
  - random_brightness: {factor: 0.2, probability: 0.75} # RandomContrast, which is a gain
  - one_of:
      probability: 0.7
      steps:
        - random_motion_blur: {kernel: [3, 5]} # MotionBlur
        - random_median_blur: {kernel: [3, 5]} # MedianBlur
        - one_of: {steps: [gaussian_blur: {sigma: 0.8, kernel: 3}, gaussian_blur: {sigma: 1.1, kernel: 5}]} # GaussianBlur
        - random_gaussian_noise: {sigma: [2.24, 5.48]} # GaussNoise, which is uniform in the variance: 5 to 30
  - one_of:
      probability: 0.7
      steps:
        - random_optical_distortion: {distortion: 1} # OpticalDistortion
        - random_grid_distortion: {cells: 5, distortion: 1, keep_edges: false} # GridDistortion
        - random_apply: # ElasticTransform, which in 1.3 also moves three points by up to 50 pixels: about as far as this does
            probability: 1
            steps:
              - random_affine: {zoom: [0.85, 1.15], shear_x: [-11, 11], shear_y: [-11, 11], shift: [0.07, 0.07]}
              - random_elastic: {alpha: 3, sigma: 50}
  - random_clahe: {clip_limit: [1, 4], probability: 0.7} # CLAHE
  - random_hsv: {hue: 10/180, saturation_delta: 20, value_delta: 10, probability: 0.5} # HueSaturationValue
  - random_affine: {shift: [0.1, 0.1], zoom: [0.9, 1.1], degrees: [-15, 15], fill: constant, probability: 0.85} # ShiftScaleRotate
  - resize: {size: 512, antialias: false} # Resize
  - coarse_dropout: {holes: [1, 1], height: [192, 192], width: [192, 192], overhang: true, probability: 0.7} # Cutout
  - normalize: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225]} # Normalize
output: {layout: nchw}
