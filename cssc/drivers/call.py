"""How a job's settings and files get through the shell that Snakemake starts it with.

Plain JSON would not. Snakemake's quoting for cmd.exe leaves `&`, `|`, `^` and `%` at work, and
that shell takes only 8,191 characters, which the names of a few hundred shards exceed.
"""

import base64
import json
import zlib
from typing import Any


def pack_call(call: dict[str, Any]) -> str:
    """Only letters, digits and `-_=`."""
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(call).encode())).decode()


def unpack_call(packed: str) -> dict[str, Any]:
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(packed)))
