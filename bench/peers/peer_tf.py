"""The pipelines in tf.data, on one thread."""

from typing import Any

import keras
import tensorflow as tf
from inputs import BATCH, MEAN, SIDE, STD, Inputs, batches
from peer import Library, Workload, Workloads, serve

EXACT = "INTEGER_ACCURATE"  # libjpeg-turbo's default, and so everybody else's


def decode(file: Any) -> Any:
    return tf.io.decode_jpeg(file, 3, dct_method=EXACT)


def window(shape: Any) -> tuple[Any, Any]:
    begin, size, _ = tf.image.sample_distorted_bounding_box(
        shape,
        tf.zeros([1, 0, 4]),
        min_object_covered=0,
        area_range=(0.08, 1),
        max_attempts=10,
        use_image_if_no_bounding_boxes=True,
    )
    return begin, size


def normalize(x: Any) -> Any:
    return (x - MEAN) / STD


def finish(x: Any) -> Any:
    return normalize(tf.image.random_flip_left_right(tf.image.resize(x, [SIDE, SIDE], antialias=True)))


def train(photo: Any) -> Any:
    return finish(tf.ensure_shape(tf.slice(photo, *window(tf.shape(photo))), [None, None, 3]))


def train_jpeg(file: Any) -> Any:
    begin, size = window(tf.image.extract_jpeg_shape(file))
    return finish(tf.image.decode_and_crop_jpeg(file, tf.concat([begin[:2], size[:2]], 0), 3, dct_method=EXACT))


def eval_jpeg(file: Any) -> Any:
    photo = decode(file)
    size = tf.shape(photo)[:2]
    size = size * 256 // tf.reduce_min(size)
    corner = tf.cast(tf.round((size - SIDE) / 2), tf.int32)
    resized = tf.image.resize(photo, size, antialias=True)
    return normalize(tf.slice(resized, [corner[0], corner[1], 0], [SIDE, SIDE, 3]))


def rows(inputs: Inputs) -> Workloads:
    files = tf.data.Dataset.from_tensor_slices(inputs.jpegs)
    photos = files.map(decode).cache()
    photos.reduce(0, lambda count, _: count + 1)  # fills the cache
    layers = keras.layers.Pipeline(
        [
            keras.layers.RandomFlip("horizontal"),
            keras.layers.RandomRotation(0.1),
            keras.layers.RandomContrast(0.2),
            keras.layers.Rescaling(1 / 255),
        ]
    )
    options = tf.data.Options()
    options.threading.private_threadpool_size = 1
    # These gain nothing on one thread, and would have it work ahead while another is timed.
    rewrites = options.experimental_optimization
    rewrites.inject_prefetch = rewrites.map_parallelization = rewrites.map_and_batch_fusion = False

    def workload(dataset: Any) -> Workload:
        stream, lap = iter(dataset.with_options(options)), batches(inputs.jpegs)
        return Workload(lambda _: next(stream), lap, laps=True, images=BATCH, picture=lambda batch: batch[0].numpy())

    resized = photos.repeat().map(lambda photo: tf.image.resize(photo, [SIDE, SIDE])).batch(BATCH)
    return {
        "keras": workload(resized.map(lambda batch: layers(batch, training=True))),
        "train": workload(photos.repeat().map(train).batch(BATCH)),
        "train_jpeg": workload(files.repeat().map(train_jpeg).batch(BATCH)),
        "eval": workload(files.repeat().map(eval_jpeg).batch(BATCH)),
    }


if __name__ == "__main__":
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    serve({"tf.data": Library(tf.__version__, rows)})
