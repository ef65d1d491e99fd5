"""The comparison's rows in OpenCV, each into reused buffers."""

import math
import random
from typing import Any

import cv2
import numpy as np
from inputs import BATCH, MEAN, SIDE, STD, Inputs
from peer import Workload, Workloads


def decode(file: bytes) -> Any:
    return cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)


def decode_all(files: list[bytes]) -> Workload:
    return Workload(decode, files, laps=True)


def rotate(p: Any, dst: Any, degrees: float) -> Any:
    h, w = p.shape[:2]
    m = cv2.getRotationMatrix2D(((w - 1) / 2, (h - 1) / 2), degrees, 1)
    return cv2.warpAffine(p, m, (w, h), dst, cv2.INTER_LINEAR, cv2.BORDER_REFLECT)


def contrast(p: Any, dst: Any, factor: float) -> Any:
    mean = np.array(cv2.mean(p)[: p.shape[2]], np.float32)
    return cv2.transform(p, np.c_[np.eye(len(mean)) * factor, mean * (1 - factor)], dst)


def normalize(p: Any, planes: list[Any], dst: Any) -> Any:
    for plane, mean, std, row in zip(cv2.split(p, planes), MEAN, STD, dst, strict=True):
        cv2.addWeighted(plane, 1 / std, plane, 0, -mean / std, row, cv2.CV_32F)
    return dst


def channels_last(planes: Any) -> Any:
    return planes.transpose(1, 2, 0)


def random_crop(p: Any) -> Any:
    """Draws as torchvision's RandomResizedCrop does."""
    h, w = p.shape[:2]
    for _ in range(10):
        area, ratio = h * w * random.uniform(0.08, 1), (4 / 3) ** random.uniform(-1, 1)
        height, width = round(math.sqrt(area / ratio)), round(math.sqrt(area * ratio))
        if 0 < height <= h and 0 < width <= w:
            y, x = random.randint(0, h - height), random.randint(0, w - width)
            return p[y : y + height, x : x + width]
    return p


def without_antialiasing(inputs: Inputs) -> Workloads:
    """OpenCV has no antialiased bilinear filter, so these do less than the recipe."""
    out, planes = np.empty((SIDE, SIDE, 3), np.uint8), list(np.empty((3, SIDE, SIDE), np.uint8))
    batch = np.empty((BATCH, 3, SIDE, SIDE), np.float32)

    def train(p: Any) -> Any:
        x = cv2.resize(random_crop(p), (SIDE, SIDE), out)
        if random.random() < 0.5:
            cv2.flip(x, 1, x)
        return normalize(x, planes, batch[random.randrange(BATCH)])

    return {
        "train": Workload(train, [decode(file) for file in inputs.jpegs], laps=True),
        "train_jpeg": Workload(lambda file: train(decode(file)), inputs.jpegs, laps=True),
    }


def pipelines(inputs: Inputs) -> Workloads:
    out, spare = np.empty((2, SIDE, SIDE, 3), np.uint8)
    batch = np.empty((BATCH, SIDE, SIDE, 3), np.float32)

    def keras(p: Any) -> Any:
        x = cv2.resize(p, (SIDE, SIDE), out)
        if random.random() < 0.5:
            cv2.flip(x, 1, x)
        x = contrast(rotate(x, spare, random.uniform(-36, 36)), out, random.uniform(0.8, 1.2))
        return cv2.addWeighted(x, 1 / 255, x, 0, 0, batch[random.randrange(BATCH)], cv2.CV_32F)

    return {
        "keras": Workload(keras, [decode(file) for file in inputs.jpegs], laps=True),
    }


def yolo(files: list[bytes]) -> Workloads:
    """The preset yolo-train, without boxes. The flip is part of the warp, which makes it free."""
    side, gray, levels = 640, (114, 114, 114), np.arange(256)
    canvas, out = np.empty((2 * side, 2 * side, 3), np.uint8), np.empty((side, side, 3), np.uint8)
    hsv, planes = np.empty_like(out), list(np.empty((3, side, side), np.uint8))
    batch = np.empty((BATCH, 3, side, side), np.float32)

    def mosaic(first: bytes) -> None:
        canvas.fill(114)
        y, x = (random.randrange(side // 2, 3 * side // 2) for _ in "yx")
        for i, file in enumerate([first, *random.choices(files, k=3)]):
            p = decode(file)
            h, w = (round(n * side / max(p.shape)) for n in p.shape[:2])
            if (h, w) != p.shape[:2]:
                p = cv2.resize(p, (w, h))
            top, left = y if i >= 2 else y - h, x if i % 2 else x - w
            part = canvas[max(top, 0) : top + h, max(left, 0) : left + w]
            part[:] = p[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]]

    def train(file: bytes) -> Any:
        mosaic(file)
        zoom, (y, x) = random.uniform(0.5, 1.5), np.random.uniform(0.4 * side, 0.6 * side, 2)
        across = random.choice([zoom, -zoom])
        matrix = np.array([[across, 0, x - across * side], [0, zoom, y - zoom * side]])
        cv2.warpAffine(canvas, matrix, (side, side), out, borderValue=gray)
        hue, saturation, value = np.random.uniform(-1, 1, 3) * (0.015 * 180, 0.7, 0.4)
        tables = np.dstack([(levels + hue) % 180, levels * (1 + saturation), levels * (1 + value)])
        cv2.LUT(cv2.cvtColor(out, cv2.COLOR_RGB2HSV, hsv), tables.clip(0, 255).astype(np.uint8), hsv)
        row = batch[random.randrange(BATCH)]
        for plane, dst in zip(cv2.split(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB, out), planes), row, strict=True):
            cv2.addWeighted(plane, 1 / 255, plane, 0, 0, dst, cv2.CV_32F)
        return row

    return {"yolo_jpeg": Workload(train, files, laps=True, picture=channels_last)}


def basics(vga: list[Any], small: list[Any]) -> Workloads:
    big, out, turned = np.empty_like(vga[0]), np.empty_like(small[0]), np.empty((640, 480, 3), np.uint8)
    planes, chw = list(np.empty((3, SIDE, SIDE), np.uint8)), np.empty((3, SIDE, SIDE), np.float32)

    def resize(method: int) -> Workload:
        return Workload(lambda p: cv2.resize(p, (SIDE, SIDE), out, interpolation=method), vga)

    return {
        "flip": Workload(lambda p: cv2.flip(p, 1, big), vga),
        "rot90": Workload(lambda p: cv2.rotate(p, cv2.ROTATE_90_COUNTERCLOCKWISE, turned), vga),
        "transpose": Workload(lambda p: cv2.transpose(p, turned), vga),
        "resize_nearest": resize(cv2.INTER_NEAREST),
        "resize_bilinear": resize(cv2.INTER_LINEAR),
        "resize_bicubic": resize(cv2.INTER_CUBIC),
        "resize_lanczos": resize(cv2.INTER_LANCZOS4),  # 8 taps, against our 6
        "resize_area": resize(cv2.INTER_AREA),
        "crop_and_resize": Workload(lambda p: cv2.resize(p[50:400, 100:500], (SIDE, SIDE), out), vga),
        "rotate": Workload(lambda p: rotate(p, big, 17), vga),
        "contrast": Workload(lambda p: contrast(p, big, 1.2), vga),
        "normalize": Workload(lambda p: normalize(p, planes, chw), small, picture=channels_last),
    }


def geometry(vga: list[Any]) -> Workloads:
    big, canvas = np.empty_like(vga[0]), np.empty((640, 640, 3), np.uint8)
    box, in_bucket = np.empty((416, 416, 3), np.uint8), np.empty((384, 448, 3), np.uint8)
    affine = cv2.getRotationMatrix2D((319.5, 239.5), 17, 0.8) @ np.array([[1, -0.176, 42], [0, 1, 0], [0, 0, 1]])
    corners = np.array([[0, 0], [640, 0], [640, 480], [0, 480]], np.float32)
    moved = corners + np.array([[60, 40], [0, 0], [-80, -20], [0, 0]], np.float32)
    perspective = cv2.getPerspectiveTransform(corners, moved)

    def letterbox(p: Any) -> Any:
        box[:52], box[364:] = 114, 114
        cv2.resize(p, (416, 312), box[52:364])
        return box

    def bucket(p: Any) -> Any:
        left = random.randint(0, 80)  # cropping first spares resizing what is cut off
        return cv2.resize(p[:, left : left + 560], (448, 384), in_bucket)

    return {
        "pad": Workload(lambda p: cv2.copyMakeBorder(p, 80, 80, 0, 0, cv2.BORDER_CONSTANT, canvas), vga),
        "letterbox": Workload(letterbox, vga),
        "bucket": Workload(bucket, vga),
        "affine": Workload(lambda p: cv2.warpAffine(p, affine, (640, 480), big), vga),
        "perspective": Workload(lambda p: cv2.warpPerspective(p, perspective, (640, 480), big), vga),
        "mix_up": Workload(lambda p: cv2.addWeighted(p, 0.3, random.choice(vga), 0.7, 0, big), vga),
    }


def second_stages(vga: list[Any]) -> Workloads:
    out, fine = np.empty((SIDE, SIDE, 3), np.uint8), np.empty((2 * SIDE, 2 * SIDE, 3), np.uint8)
    padded, turned = np.empty((400, 400, 3), np.uint8), np.empty((648, 754, 3), np.uint8)
    quad = np.array([[120, 40], [500, 90], [470, 440], [90, 420]], np.float32) - 0.5
    turn = cv2.getRotationMatrix2D((319.5, 239.5), 17, 1) + np.array([[0, 0, 57], [0, 0, 84]])

    def rectify(p: Any, dst: Any) -> Any:
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * len(dst) - 0.5
        return cv2.warpPerspective(p, cv2.getPerspectiveTransform(quad, corners), dst.shape[:2], dst)

    def supersample(p: Any) -> Any:
        return cv2.resize(rectify(p, fine), (SIDE, SIDE), out, interpolation=cv2.INTER_AREA)

    def crop_past_the_edge(p: Any) -> Any:
        cv2.copyMakeBorder(p[:350, 300:], 50, 0, 0, 60, cv2.BORDER_CONSTANT, padded)
        return cv2.resize(padded, (SIDE, SIDE), out)

    return {
        "rotate_expand": Workload(lambda p: cv2.warpAffine(p, turn, (754, 648), turned), vga),
        "warp_quad": Workload(lambda p: rectify(p, out), vga),
        "warp_quad_antialias": Workload(supersample, vga),
        "crop_and_resize_fill": Workload(crop_past_the_edge, vga),
    }


def distortions(vga: list[Any]) -> Workloads:
    """Albumentations' maps, without its copies."""
    big, field = np.empty_like(vga[0]), np.empty((480, 640, 2), np.float32)
    identity = np.dstack(np.meshgrid(np.arange(640), np.arange(480))).astype(np.float32)
    map_x, map_y = np.empty((2, 480, 640), np.float32)
    lens = np.array([[640, 0, 319.5], [0, 480, 239.5], [0, 0, 1]])

    def elastic(p: Any) -> Any:
        cv2.GaussianBlur(cv2.randu(field, (-25, -25), (25, 25)), (41, 41), 5, field)
        return cv2.remap(p, cv2.add(field, identity, field), None, cv2.INTER_LINEAR, big)

    def stretched(side: int) -> Any:
        ends = np.cumsum([0, *(random.uniform(0.7, 1.3) for _ in range(5))])
        return np.interp(np.arange(side) * (5 / side), np.arange(6), ends * (side / ends[-1])).astype(np.float32)

    def grid(p: Any) -> Any:
        map_x[:], map_y[:] = stretched(640), stretched(480)[:, None]
        return cv2.remap(p, map_x, map_y, cv2.INTER_LINEAR, big)

    def optical(p: Any) -> Any:
        k = random.uniform(-0.05, 0.05)
        cv2.initUndistortRectifyMap(lens, np.array([k, k, 0, 0]), None, lens, (640, 480), cv2.CV_32FC1, map_x, map_y)
        return cv2.remap(p, map_x, map_y, cv2.INTER_LINEAR, big)

    return {
        "elastic": Workload(elastic, vga),
        "grid_distortion": Workload(grid, vga),
        "optical_distortion": Workload(optical, vga),
    }


def colors(vga: list[Any]) -> Workloads:
    big, spare, noise = np.empty_like(vga[0]), np.empty_like(vga[0]), np.empty((480, 1920), np.int16)
    gray, planes = np.empty((480, 640), np.uint8), list(np.empty((3, 480, 640), np.uint8))
    floats = np.empty((480, 640, 3), np.float32)
    levels, luma = np.arange(256), np.array([0.299, 0.587, 0.114])
    smooth = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13
    sharpen = smooth * -0.2 + np.pad([[1.2]], 1)

    def table(values: Any) -> Any:
        lut = np.clip(values, 0, 255).astype(np.uint8)
        return Workload(lambda p: cv2.LUT(p, lut, big), vga)

    def in_hsv(*tables: Any) -> Any:
        lut = np.dstack(tables).astype(np.uint8)
        return Workload(
            lambda p: cv2.cvtColor(
                cv2.LUT(cv2.cvtColor(p, cv2.COLOR_RGB2HSV, spare), lut, spare), cv2.COLOR_HSV2RGB, big
            ),
            vga,
        )

    def by_plane(change: Any) -> Any:
        return Workload(lambda p: cv2.merge([change(plane) for plane in cv2.split(p, planes)], big), vga)

    def contrast_gray(p: Any) -> Any:
        return cv2.addWeighted(p, 1.2, p, 0, -0.2 * float(luma @ cv2.mean(p)[:3]), big)

    def standardize(p: Any) -> Any:
        mean, deviation = (value.item() for value in cv2.meanStdDev(p.reshape(noise.shape)))
        return cv2.addWeighted(p, 1 / deviation, p, 0, -mean / deviation, floats, cv2.CV_32F)

    def add_noise(p: Any) -> Any:
        return cv2.add(p.reshape(noise.shape), cv2.randn(noise, 0, 10), big.reshape(noise.shape), dtype=cv2.CV_8U)

    return {
        "brightness": Workload(lambda p: cv2.convertScaleAbs(p, big, 1.2), vga),
        "contrast_gray": Workload(contrast_gray, vga),
        "saturation": in_hsv(levels, np.minimum(levels * 1.2, 255), levels),
        "saturation_gray": Workload(lambda p: cv2.transform(p, np.eye(3) * 1.2 - 0.2 * luma, big), vga),
        "hue": in_hsv((levels + 18) % 180, levels, levels),
        "hsv": in_hsv((levels + 18) % 180, np.minimum(levels * 1.2, 255), levels * 0.8),
        "to_bgr": Workload(lambda p: cv2.cvtColor(p, cv2.COLOR_RGB2BGR, big), vga),
        "standardize": Workload(standardize, vga),
        "gamma": table(255 * (levels / 255) ** 1.2),
        "grayscale": Workload(lambda p: cv2.cvtColor(p, cv2.COLOR_RGB2GRAY, gray), vga),
        "invert": Workload(lambda p: cv2.bitwise_not(p, big), vga),
        "solarize": table(np.minimum(levels, 255 - levels)),
        "equalize": by_plane(lambda plane: cv2.equalizeHist(plane, plane)),
        "autocontrast": by_plane(lambda plane: cv2.normalize(plane, plane, 0, 255, cv2.NORM_MINMAX)),
        "sharpness": Workload(lambda p: cv2.filter2D(p, -1, sharpen, big), vga),
        "gaussian_blur": Workload(lambda p: cv2.GaussianBlur(p, (9, 9), 1.5, big), vga),
        "gaussian_noise": Workload(add_noise, vga),
    }


def filters(vga: list[Any]) -> Workloads:
    big, lab = np.empty_like(vga[0]), np.empty_like(vga[0])
    lightness, equalized = np.empty((2, 480, 640), np.uint8)
    equalizer, line = cv2.createCLAHE(2.5, (8, 8)), np.zeros((7, 7), np.float32)
    line[[4, 4, 3, 3, 3, 2, 2], range(7)] = 1 / 7

    def median(size: int) -> Workload:
        return Workload(lambda p: cv2.medianBlur(p, size, big), vga)

    def clahe(p: Any) -> Any:
        cv2.extractChannel(cv2.cvtColor(p, cv2.COLOR_RGB2LAB, lab), 0, lightness)
        cv2.insertChannel(equalizer.apply(lightness, equalized), lab, 0)
        return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB, big)

    return {
        "motion_blur": Workload(lambda p: cv2.filter2D(p, -1, line, big), vga),
        "clahe": Workload(clahe, vga),
    } | {f"median_blur_{size}": median(size) for size in (3, 5, 7)}


def camera() -> Workloads:
    frames = list(np.random.default_rng(0).integers(0, 256, (8, 1620, 1920), np.uint8))
    rgb, small = np.empty((1080, 1920, 3), np.uint8), np.empty((SIDE, SIDE, 3), np.uint8)
    out = np.empty_like(small)

    def to_int8(frame: Any) -> Any:
        cv2.resize(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, rgb), (SIDE, SIDE), small)
        return np.bitwise_xor(small, 128, out=out)  # a scale of 1/255 and a zero point of -128

    return {"nv12_to_int8": Workload(to_int8, frames)}


def rows(inputs: Inputs) -> Workloads:
    vga = inputs.vga
    warps = geometry(vga) | second_stages(vga) | distortions(vga)
    singles = basics(vga, inputs.small) | warps | colors(vga) | filters(vga)
    return pipelines(inputs) | yolo(inputs.jpegs) | singles | camera()
