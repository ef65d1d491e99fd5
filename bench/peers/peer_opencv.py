"""OpenCV and NumPy, and kornia-rs and libjpeg-turbo if the interpreter has them."""

import importlib.util

import cv2
import numpy_library
import opencv_cells
import opencv_rows
import turbojpeg_library
from peer import Library, serve

if __name__ == "__main__":
    cv2.setNumThreads(1)
    libraries = {
        "OpenCV": Library(cv2.__version__, opencv_rows.rows, opencv_cells.cell, {"decode": opencv_rows.decode_all}),
        "OpenCV without antialiasing": Library("", opencv_rows.without_antialiasing),
        "NumPy": numpy_library.LIBRARY,
    }
    if importlib.util.find_spec("kornia_rs"):
        import kornia_library

        libraries["kornia-rs"] = kornia_library.LIBRARY
    if turbo := turbojpeg_library.find():
        libraries["libjpeg-turbo"] = turbo
    serve(libraries, opencv_cells.encode)
