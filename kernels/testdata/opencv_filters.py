"""Filters a seeded sweep of images with OpenCV, and prints what filter_opencv_test.go checks.

    python opencv_filters.py [CASES [LONGEST_SIDE]] > opencv-filters.txt

A line is the channels, the height and width, the result's CRC-32, a filter and its arguments.
The source's pixels follow from the line's number.
"""

import importlib
import random
import sys
import zlib
from typing import Any

cv2: Any = importlib.import_module("cv2")
np: Any = importlib.import_module("numpy")


def pixels(shape: tuple[int, int, int], number: int) -> Any:
    """Noise of 1 to 8 bits on a slope, so that histograms have peaks to clip."""
    index = np.arange(np.prod(shape), dtype=np.uint32)
    state = (index + np.uint32(number)) * np.uint32(0x9E3779B1)
    noise = (state ^ state >> 15) * np.uint32(0x85EBCA6B) >> 24 + number % 8
    return (noise + index // 64).astype(np.uint8).reshape(shape)


def clahe(image: Any) -> tuple[Any, list[float]]:
    """Takes RGB through Lab, as Albumentations does."""
    limit = random.choice([0, 1, 2, 40, round(random.uniform(1, 4), 3)])
    rows, columns = random.choice([(8, 8), (random.randint(1, 4), random.randint(1, 12))])
    equalize = cv2.createCLAHE(limit, (columns, rows)).apply
    if image.shape[2] <= 2:
        image[..., 0] = equalize(image[..., 0].copy())
    else:
        lab = cv2.cvtColor(image[..., :3].copy(), cv2.COLOR_RGB2LAB)
        lab[..., 0] = equalize(lab[..., 0].copy())
        image[..., :3] = cv2.cvtColor(lab, cv2.COLOR_LAB2RGB)
    return image, [limit, rows, columns]


def median(image: Any) -> tuple[Any, list[float]]:
    radius = random.choice([1, 2, 3, random.randint(4, 20)])
    return np.dstack([cv2.medianBlur(plane, 2 * radius + 1) for plane in cv2.split(image)]), [radius]


def average(image: Any) -> tuple[Any, list[float]]:
    """Leaves out counts such as 6, whose ties OpenCV breaks by the errors of its float32 sums."""
    count = random.choice([1, 2, 3, 4, 5, 7, 8, 9])
    offsets = random.sample([(y, x) for y in range(-3, 4) for x in range(-3, 4)], count)
    kernel = np.zeros((7, 7), np.float32)
    for y, x in offsets:
        kernel[y + 3, x + 3] = 1 / count
    return cv2.filter2D(image, -1, kernel), [n for offset in offsets for n in offset]


def main(cases: int = 90, longest: int = 100) -> None:
    random.seed(1)
    for number in range(cases):
        height, width = (random.choice([1, 3, 32, 64, *random.choices(range(1, longest), k=4)]) for _ in range(2))
        channels, apply = random.randint(1, 4), [clahe, median, average][number % 3]
        result, arguments = apply(pixels((height, width, channels), number))
        print(channels, height, width, zlib.crc32(result.tobytes()), apply.__name__, *arguments)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
