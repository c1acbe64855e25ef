"""How the kinds of file begin, and how their names end."""

GZIP = b"\x1f\x8b"
NETPBM_SIZE = r"\s+(#.*+\s+)*\d+\s+(#.*+\s+)*\d+"
IMAGES = {
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"(?s)BM.{13}\0\0\0",
    "JPEG": rb"\xff\xd8\xff",
    "Netpbm": rb"P[4-6]" + NETPBM_SIZE.encode(),
}
NPY = b"\x93NUMPY"

_TEXT_SUFFIXES = ".rle", ".cells", ".lif", ".life", ".mc", ".txt", ".csv", ".json", ".gz"
_IMAGE_SUFFIXES = ".png", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".jpg", ".jpeg", ".npy"
FILE_SUFFIXES = _TEXT_SUFFIXES + _IMAGE_SUFFIXES
