"""Which kind of file a name's ending stands for."""

_RAW = "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw"
_PHOTOS = "jpg jpeg jpe jfif mpo png gif bmp tif tiff webp heic heif hif avif jxl jp2 ppm pgm pbm"
_CLIPS = "mp4 m4v mov avi mkv webm mpg mpeg wmv asf flv 3gp mts m2ts ts ogv mp"
_BARE_STREAMS = "h264 264 h265 265 hevc dav mjpeg mjpg"
_NOTES = "txt md rst csv tsv json jsonl yaml yml xml xmp aae ini db log xlsx npy html"
RAW, PHOTOS, CLIPS, NOTES = (
    frozenset(endings.split())
    for endings in (_RAW, f"{_PHOTOS} {_RAW}", f"{_CLIPS} {_BARE_STREAMS}", _NOTES)
)


def ending_of(name: str) -> str:
    return name.rpartition(".")[2].lower()


def is_raw(name: str) -> bool:
    return ending_of(name) in RAW
