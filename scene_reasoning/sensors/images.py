"""Image and CompressedImage messages become RGB and metres. An error completes the sentence "The image cannot be used: ..."."""

import io
import struct
import warnings
from types import SimpleNamespace

import cv2
import numpy as np
from PIL import Image

from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Array
from scene_reasoning.sensors.messages import Message
from scene_reasoning.sensors.unpacking import DAMAGE, ZSTD_MAGIC, unpacked

MOST_PIXELS = 8192 * 4320
LONGEST_SIDE = 8192
FARTHEST = 65.5
"""Metres, which is what 16 bits of millimetres hold."""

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
    message = _without_zstd(message)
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


def decode_depth(message: Message, unit: float = 0.0) -> Array:
    """Height x width, float32 metres, with 0 wherever there is no reading. `unit` is the metres in one step, by default as in REP 118."""
    return in_metres(depth_values(message), unit)


def depth_values(message: Message) -> Array:
    """Height x width, uint16 or floats, as they were sent."""
    message = _without_zstd(message)
    encoding = _encoding(message)
    if encoding in _COLOR:
        raise SensorError(f"it holds colour ({encoding}), not depth{_SWAPPED}")
    if hasattr(message, "format"):
        return _unpack_depth(message.format.lower(), _bytes(message))
    if encoding not in _DEPTH:
        raise SensorError(f"its encoding '{encoding}' is not one of {', '.join(_DEPTH)}")
    return _rows(message, _DEPTH[encoding], 1)[..., 0]


def in_metres(values: Array, unit: float) -> Array:
    whole = values.dtype == np.uint16
    steps = 1 / unit if unit else 1000 if whole else 1
    with np.errstate(all="ignore"):
        metres: Array = np.divide(values, np.float32(steps), dtype=np.float32)
        # The largest integer is a saturated reading, and NaN fails both tests (REP 117).
        metres[metres >= min(FARTHEST, 65534.5 / steps) if whole else ~((metres > 0) & (metres < FARTHEST))] = 0
    return metres


def _without_zstd(message: Message) -> Message:
    """The raw image inside a message of the zstd transport, whose payload on Jazzy is deflate, despite the name. Both are read."""
    if getattr(message, "format", "") != "zstd":
        return message
    data = _bytes(message).data
    try:
        height, width, big, step, length = struct.unpack_from("<IIBII", data)
        _check_size(width, height)
        payload = data[17 + length :]
        # No encoding takes over 8 bytes a pixel, and rows are padded by little.
        pixels = unpacked("zstd" if payload[:4] == ZSTD_MAGIC else "gzip", payload, height * min(step, 8 * width + 256))
    except (struct.error, *DAMAGE):
        raise SensorError("its zstd data is damaged") from None
    encoding = str(data[17 : 17 + min(length, 32)], "ascii", "replace")
    return SimpleNamespace(height=height, width=width, is_bigendian=big, step=step, encoding=encoding, data=pixels)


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
    # RTAB-Map's own layouts differ from compressedDepth only in their headers.
    if data[:8].tobytes() == b"DEPTHINV":
        inner = data[16:]
        rvl = inner[:8].tobytes() == b"DEPTHRVL"
        return _unpack_depth(f"32fc1; compresseddepth {'rvl' * rvl}", np.concatenate([data[4:16], inner[8 * rvl :]]))
    if data[:8].tobytes() == b"DEPTHRVL":
        return _unpack_depth("16uc1; compresseddepth rvl", np.concatenate([np.zeros(12, np.uint8), data[8:]]))
    # Old encoders named no transport. Their header begins with zeros, as no image file does.
    if "compresseddepth" not in form and data[:4].any():
        return _unpack_lossless(data, floats_as_channels=form in ("png", ".png"))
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


def _unpack_lossless(data: Array, floats_as_channels: bool = False) -> Array:
    values = _unpack(data, cv2.IMREAD_UNCHANGED)
    # RTAB-Map stores a float's four bytes as a PNG's four channels. A real picture's alpha is opaque, which no depth's last byte is.
    if floats_as_channels and values.shape[2:] == (4,) and values.dtype == np.uint8 and np.median(values[..., 3]) < 128:
        return values.view("<f4")[..., 0]
    if values.ndim != 2 or values.dtype not in (np.uint16, np.float32):
        raise SensorError("it was compressed as a picture, which destroys depth; use the raw topic or its /compressedDepth")
    return values
