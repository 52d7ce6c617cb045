"""Image and CompressedImage messages become RGB and metres. An error completes the sentence "The image cannot be used: ..."."""

import io
import struct
import warnings

import cv2
import numpy as np
from PIL import Image

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array
from scene_reasoning.sensors.messages import Message

MOST_PIXELS = 8192 * 4320
LONGEST_SIDE = 8192

# Each colour encoding's sample type, channels and conversion. OpenCV names a Bayer pattern by its second row.
_COLOR = {
    "rgb8": ("u1", 3, None),
    "bgr8": ("u1", 3, cv2.COLOR_BGR2RGB),
    "8uc3": ("u1", 3, cv2.COLOR_BGR2RGB),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2RGB),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "8uc4": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "8uc1": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "rgb16": ("u2", 3, None),
    "bgr16": ("u2", 3, cv2.COLOR_BGR2RGB),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": ("u1", 1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": ("u1", 1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": ("u1", 1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": ("u1", 1, cv2.COLOR_BayerGB2RGB),
}
_DEPTH = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4", "64fc1": "f8"}
_SWAPPED = "; check that the colour and depth topics are not swapped"


def decode_color(message: Message) -> Array:
    """Height x width x 3, uint8, RGB."""
    encoding = _encoding(message)
    if encoding in _DEPTH:
        raise SensorError(f"it holds depth ({encoding}), not colour{_SWAPPED}")
    if hasattr(message, "format"):
        if not encoding.startswith("bayer_"):
            return cv2.cvtColor(_unpack(_bytes(message), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION), cv2.COLOR_BGR2RGB)
        pixels = _unpack(_bytes(message), cv2.IMREAD_GRAYSCALE)
    elif encoding in _COLOR:
        pixels = _rows(message, *_COLOR[encoding][:2])
    if encoding not in _COLOR:
        raise SensorError(f"its encoding '{encoding}' is not one of {', '.join(_COLOR)}")
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    conversion = _COLOR[encoding][2]
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error:
        raise SensorError(f"{pixels.shape[1]}x{pixels.shape[0]} is not a possible size for {encoding}") from None


def decode_depth(message: Message) -> Array:
    """Height x width, float32 metres, with 0 wherever there is no reading."""
    encoding = _encoding(message)
    if encoding in _COLOR:
        raise SensorError(f"it holds colour ({encoding}), not depth{_SWAPPED}")
    if hasattr(message, "format"):
        values = _unpack_depth(message.format.lower(), _bytes(message))
    elif encoding in _DEPTH:
        values = _rows(message, _DEPTH[encoding], 1)[..., 0]
    else:
        raise SensorError(f"its encoding '{encoding}' is not one of {', '.join(_DEPTH)}")
    with np.errstate(all="ignore"):
        metres = values.astype(np.float32) / np.float32(1000 if values.dtype == np.uint16 else 1)
        # NaN fails both tests (REP 117), and 65,535 mm is a saturated reading.
        return np.where((metres > 0) & (metres < 65.5), metres, np.float32(0))


def _encoding(message: Message) -> str:
    return str(message.format if hasattr(message, "format") else message.encoding).split(";")[0].strip().lower()


def _bytes(message: Message) -> Array:
    return np.frombuffer(message.data, np.uint8)


def _check_size(width: int, height: int) -> None:
    if not width or not height:
        raise SensorError(f"it is empty ({width}x{height})")
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise SensorError(f"it is {width}x{height}, over the limit of 8192x4320; lower the camera's resolution")


def _rows(message: Message, sample: str, channels: int) -> Array:
    """A copy of a raw image's samples, in this machine's byte order and without the padding of its rows."""
    width, height, data = int(message.width), int(message.height), _bytes(message)
    _check_size(width, height)
    stored = np.dtype(sample).newbyteorder(">" if message.is_bigendian else "<")
    used = width * channels * stored.itemsize
    step = int(message.step) or used
    if step < used or len(data) < step * height:
        raise SensorError(f"{len(data)} bytes in rows of {step} cannot hold {width}x{height} {message.encoding} pixels")
    rows = np.ascontiguousarray(data[: step * height].reshape(height, step)[:, :used])
    return rows.view(stored).astype(sample).reshape(height, width, channels)


def _unpack(data: Array, flags: int) -> Array:
    """Decodes a JPEG, PNG or TIFF file, once its header has shown that it is not huge."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            header = Image.open(io.BytesIO(data.tobytes()), formats=("JPEG", "PNG", "TIFF"))
    except Image.DecompressionBombError:
        raise SensorError("it declares a size far over the limit of 8192x4320") from None
    except (OSError, ValueError):
        raise SensorError("its data is not a JPEG, PNG or TIFF image") from None
    (width, height), jpeg = header.size, header.format == "JPEG"
    _check_size(width, height)
    # A JPEG takes at least a bit for each block of 64 pixels. Where its data runs out, the decoder paints the rest mid-gray.
    pixels = None if jpeg and 512 * len(data) < width * height else cv2.imdecode(data, flags)
    if pixels is None or (jpeg and np.all(pixels[-1, -1] == 128) and _runs_out(data.tobytes())):
        raise SensorError(f"its data is damaged, and does not hold the {width}x{height} pixels that it declares")
    return pixels


def _runs_out(jpeg: bytes) -> bool:
    """Whether more data before a JPEG's end marker would change the picture. No decoder at hand reports that its data was short."""

    def thumbnail(data: bytes) -> bytes:
        image = Image.open(io.BytesIO(data), formats=("JPEG",))
        image.draft("L", (1, 1))
        return image.tobytes()

    body, end, _ = jpeg.rpartition(b"\xff\xd9")
    try:
        return thumbnail(body + end) != thumbnail(body + bytes(range(100, 200)) + end)
    except OSError:
        return True


def _unpack_depth(form: str, data: Array) -> Array:
    """Millimetres as uint16, or metres as floats."""
    # Old encoders named no transport. Their header begins with zeros, as no image file does.
    if "compresseddepth" not in form and data[:4].any():
        return _unpack_lossless(data)
    if len(data) < 20:
        raise SensorError(f"{len(data)} bytes are too few for compressedDepth")
    _, a, b, width, height = struct.unpack_from("<iffII", data.data)
    if form.rstrip().endswith("rvl"):
        from scene_reasoning.sensors.rvl import decode_rvl  # numba is slow to import, and little else here needs it

        _check_size(width, height)
        values = decode_rvl(data[20:], width, height)
    else:
        values = _unpack_lossless(data[12:])
    if not form.startswith("32f"):
        return values
    with np.errstate(all="ignore"):
        return np.where(values > 0, a / (values.astype(np.float32) - b), 0)


def _unpack_lossless(data: Array) -> Array:
    values = _unpack(data, cv2.IMREAD_UNCHANGED)
    if values.ndim != 2 or values.dtype not in (np.uint16, np.float32):
        raise SensorError("it was compressed as a picture, which destroys depth; use the raw topic or its /compressedDepth")
    return values
