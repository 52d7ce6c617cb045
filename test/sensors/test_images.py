import contextlib
import struct
import zlib

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from wire import compressed, packed, raw, rvl, view

from scene_reasoning.errors import SensorError
from scene_reasoning.sensors.images import decode_color, decode_depth

RGB, MM = view()
MM[:10, :30] = 0
METRES = (MM / 1000).astype(np.float32)
ALPHA = np.full((*MM.shape, 1), 255, np.uint8)
UNSET = struct.pack("<iff", 0, np.nan, 1e30)
INVERSE = struct.pack("<iff", 0, 10100, -1009)
QUANTISED = np.where(MM > 0, 10100 / np.maximum(METRES, 0.1) - 1009, 0).astype(np.uint16)


def mosaic(pattern):
    channels = np.tile(np.array(["rgb".index(letter) for letter in pattern]).reshape(2, 2), (60, 80))
    return np.take_along_axis(RGB, channels[..., None], 2)


def yuv(order):
    red, green, blue = np.moveaxis(RGB.astype(float), 2, 0)
    y = 16 + 0.257 * red + 0.504 * green + 0.098 * blue
    u, v = 128 - 0.148 * red - 0.291 * green + 0.439 * blue, 128 + 0.439 * red - 0.368 * green - 0.071 * blue
    planes = {"y": y, "c": np.where(np.arange(160) % 2, v, u)}
    return np.dstack([planes[letter] for letter in order]).round().astype(np.uint8)


EXACT = {
    "rgb8": raw(RGB, "rgb8"),
    "padded": raw(RGB, "rgb8", padding=5),
    "bgr8": raw(RGB[..., ::-1], "bgr8"),
    "8UC3": raw(RGB[..., ::-1], "8UC3"),
    "rgba8": raw(np.dstack([RGB, ALPHA]), "rgba8"),
    "bgra8": raw(np.dstack([RGB[..., ::-1], ALPHA]), "bgra8"),
    "rgb16": raw(RGB.astype(np.uint16) * 257, "rgb16", big=True),
    "png": compressed(packed(".png", RGB[..., ::-1]), "rgb8; png compressed bgr8"),
}
LOSSY = {
    "jpeg": compressed(packed(".jpg", RGB[..., ::-1]), "rgb8; jpeg compressed bgr8"),
    "bare jpeg": compressed(packed(".jpg", RGB[..., ::-1]), "jpeg"),
    "yuv422": raw(yuv("cy"), "yuv422"),
    "yuv422_yuy2": raw(yuv("yc"), "yuv422_yuy2"),
    "packed bayer": compressed(packed(".png", mosaic("rggb")), "bayer_rggb8; png compressed "),
    **{pattern: raw(mosaic(pattern), f"bayer_{pattern}8") for pattern in ("rggb", "bggr", "gbrg", "grbg")},
}
DEPTHS = {
    "16UC1": raw(MM, "16UC1"),
    "mono16": raw(MM, "mono16"),
    "big-endian, oddly padded": raw(MM, "16UC1", padding=3, big=True),
    "32FC1": raw(np.where(MM > 0, METRES, np.nan), "32FC1"),
    "big-endian float": raw(METRES, "32FC1", big=True),
    "png": compressed(UNSET + packed(".png", MM), "16UC1; compressedDepth png"),
    "no codec": compressed(UNSET + packed(".png", MM), "16UC1; compressedDepth"),
    "no format": compressed(UNSET + packed(".png", MM), "16UC1"),
    "rvl": compressed(UNSET + rvl(MM), "16UC1; compressedDepth rvl"),
    "inverse png": compressed(INVERSE + packed(".png", QUANTISED), "32FC1; compressedDepth png"),
    "inverse rvl": compressed(INVERSE + rvl(QUANTISED), "32FC1; compressedDepth rvl"),
    "bare tiff": compressed(packed(".tiff", MM), "16UC1; tiff compressed"),
    "bare png": compressed(packed(".png", MM), "16UC1; png compressed "),
}


@pytest.mark.parametrize("form", EXACT)
def test_lossless_colour(form):
    assert np.array_equal(decode_color(EXACT[form]), RGB)


@pytest.mark.parametrize("form", LOSSY)
def test_lossy_colour(form):
    assert decode_color(LOSSY[form])[[80, 20], [112, 20]] == pytest.approx(np.array([(200, 30, 40), (120, 120, 120)]), abs=3)


def test_gray_colour():
    assert np.array_equal(decode_color(raw(RGB[..., 0], "mono8")), RGB[..., [0, 0, 0]])


@pytest.mark.parametrize("form", DEPTHS)
def test_depth(form):
    depth = decode_depth(DEPTHS[form])
    assert depth.dtype == np.float32
    np.testing.assert_allclose(depth, METRES, atol=0.001 if "inverse" in form else 1e-6)


def test_rvl_worked_by_the_format():
    # Two zeros, two readings, +5 as zigzag 10 (nibbles a, 1), -1 as zigzag 1.
    message = compressed(UNSET + struct.pack("<III", 4, 1, 0x22A11000), "16UC1; compressedDepth rvl")
    assert decode_depth(message)[0] == pytest.approx([0, 0, 0.005, 0.004])


@pytest.mark.filterwarnings("error")
def test_failed_readings_are_no_reading():
    assert decode_depth(raw(np.array([[np.nan, np.inf, -np.inf, 0, -1, 2]], np.float32), "32FC1")).tolist() == [[0, 0, 0, 0, 0, 2]]
    assert decode_depth(raw(np.array([[65535, 2000]], np.uint16), "16UC1")).tolist() == [[0, 2]]


def png_claiming(width, height):
    data = packed(".png", MM)
    chunk = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]


def jpeg_claiming(width, height):
    data = packed(".jpg", RGB)
    at = data.index(b"\xff\xc0") + 5
    return compressed(data[:at] + struct.pack(">HH", height, width) + data[at + 4 :], "jpeg")


@pytest.mark.parametrize("options", [[], [cv2.IMWRITE_JPEG_PROGRESSIVE, 1], [cv2.IMWRITE_JPEG_OPTIMIZE, 1]])
def test_a_jpeg_that_is_truly_mid_gray_is_not_taken_for_a_short_one(options):
    gray = np.full((1080, 1920, 3), 128, np.uint8)
    assert np.array_equal(decode_color(compressed(cv2.imencode(".jpg", gray, options)[1].tobytes() + bytes(9), "jpeg")), gray)


def changed(message, **fields):
    vars(message).update(fields)
    return message


@pytest.mark.parametrize(
    ("decode", "message", "said"),
    [
        (decode_color, raw(MM, "16UC1"), "holds depth.*swapped"),
        (decode_depth, raw(RGB, "rgb8"), "holds colour.*swapped"),
        (decode_color, raw(RGB, "nv42"), "'nv42' is not one of rgb8"),
        (decode_color, raw(np.zeros((3, 3, 2), np.uint8), "yuv422"), "3x3 is not a possible size"),
        (decode_color, changed(raw(RGB, "rgb8"), height=121), "cannot hold 160x121"),
        (decode_color, changed(raw(RGB, "rgb8"), width=0), "empty"),
        (decode_color, changed(raw(RGB, "rgb8"), width=9000), "9000x120, over the limit"),
        (decode_color, compressed(b"", "jpeg"), "not a JPEG"),
        (decode_color, jpeg_claiming(60000, 60000), "over the limit"),
        (decode_color, jpeg_claiming(8000, 4000), "does not hold the 8000x4000"),
        (decode_color, jpeg_claiming(320, 240), "does not hold the 320x240"),
        (decode_color, jpeg_claiming(160, 136), "does not hold the 160x136"),
        (decode_color, compressed(packed(".jpg", RGB)[:900] + b"\xff\xd9", "jpeg"), "does not hold the 160x120"),
        (decode_depth, compressed(UNSET + struct.pack("<II", 160, 2) + rvl(MM)[8:], "16UC1; compressedDepth rvl"), "does not hold"),
        (decode_depth, compressed(packed(".jpg", RGB[..., 0]), "16UC1; jpeg compressed"), "/compressedDepth"),
        (decode_depth, compressed(UNSET + png_claiming(8000, 8000), "16UC1; compressedDepth"), "over the limit"),
        (decode_depth, compressed(UNSET + png_claiming(90000, 90000), "16UC1; compressedDepth"), "over the limit"),
        (decode_depth, compressed(UNSET + png_claiming(160, 4000), "16UC1; compressedDepth"), "does not hold the 160x4000"),
        (decode_depth, compressed(UNSET + struct.pack("<II", 2**31, 2**31), "16UC1; compressedDepth rvl"), "over the limit"),
        (decode_depth, compressed(UNSET + rvl(MM)[:-40], "16UC1; compressedDepth rvl"), "does not hold"),
        (decode_depth, compressed(UNSET + struct.pack("<II", 2, 2) + rvl(MM)[8:], "16UC1; compressedDepth rvl"), "does not hold"),
    ],
)
def test_refusals(decode, message, said):
    with pytest.raises(SensorError, match=said):
        decode(message)


@pytest.mark.parametrize("form", ["png", "rvl", "inverse rvl", "bare tiff", "jpeg"])
def test_damaged_data_decodes_or_is_refused(form):
    decode, message = (decode_color, LOSSY[form]) if form == "jpeg" else (decode_depth, DEPTHS[form])
    random, outcomes = np.random.default_rng(1), []
    for _ in range(150):
        data = message.data[: random.choice([len(message.data), random.integers(1, len(message.data))])].copy()
        data[random.integers(0, min(len(data), random.choice([64, 10**6])), 3)] = random.integers(0, 256, 3)
        with contextlib.suppress(SensorError):
            outcomes.append(np.isfinite(decode(compressed(data.tobytes(), message.format))).all())
    assert all(outcomes)
    assert len(outcomes) < 150


def test_real_compressed_images_equal_their_raw_twins(recordings):
    def read(name):
        with AnyReader([recordings / "odd_bags" / f"spot_{name}.bag"]) as reader:
            return {link.topic: reader.deserialize(data, link.msgtype) for link, _, data in reader.messages()}

    plain, packed_images = read("raw"), read("compressed") | read("compressed_depth")
    assert len(packed_images) == 5
    for topic, message in packed_images.items():
        twin = plain[topic.rsplit("/", 1)[0]]
        if "/depth/" in topic:
            assert np.array_equal(decode_depth(message), decode_depth(twin))
        else:
            assert cv2.absdiff(decode_color(message), decode_color(twin)).mean() < 6  # JPEG's loss
