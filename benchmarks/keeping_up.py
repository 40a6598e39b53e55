"""All that `cssc classify` does besides the model, beside a loop that only decodes the photos."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import free_encoder, made_up_photos
from benchmarks.measure import Measured, command, in_turns, results_table, verdict

_ROOT = Path(__file__).parent.parent
_CASES = (
    ("small photos", made_up_photos.small, 20_000, 2),
    ("photos of 12 megapixels", made_up_photos.large, 500, 2),
    ("photos in bursts of five", made_up_photos.bursts, 2_000, None),
    ("photos in bursts of five", made_up_photos.bursts, 20_000, 3),
    ("photos, of which four in five are resized copies", made_up_photos.copies, 2_000, None),
)


def run(data: Path) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "photos"), Path(scratch, "out")
        line = "cssc", "classify", folder, "--out", out
        classify = partial(command, _ROOT, *line, variables=free_encoder.install(Path(scratch)))
        decode = partial(command, _ROOT, "benchmarks.plain_decoding", folder)

        def cold() -> Measured:
            shutil.rmtree(out, ignore_errors=True)
            return classify()

        for title, make, count, most in _CASES:
            made_up_photos.write_folder(folder, make, count, data)
            ours, floor = in_turns(1, cold, decode)
            with (folder / "labels.csv").open("a") as labels:
                labels.write(f"{count - 1}.jpg,one more\n")
            ratio, reruns = ours.seconds / floor.seconds, (classify(), classify())
            measured = ours, f"{floor.seconds:.1f} s", f"{ratio:.1f}x", f"{most}x" if most else ""
            later = (f"{rerun.seconds:.1f} s" for rerun in reruns)
            rows.append([f"{count:,} {title}", *measured, *later, most and verdict(ratio <= most)])
            shutil.rmtree(folder)
    header = ["Folder", "First run", "Decoding", "Ratio", "At most", "With one more label"]
    return results_table([*header, "With nothing to do", ""], rows)
