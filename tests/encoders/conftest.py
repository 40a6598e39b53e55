import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cssc.encoders.hub import DINOV2, SIGLIP


class _Answer(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append(name)
        commit = (SIGLIP if SIGLIP.model in self.path else DINOV2).revision
        content = self.server.files.get(name)
        if content is None:
            status, headers = self.server.failure
        else:
            status, headers = 200, {"ETag": hashlib.sha256(content).hexdigest()}
        if headers:
            headers = headers | {"X-Repo-Commit": commit}
        self.send_response(status)
        for header in (headers | {"Content-Length": len(content or b"")}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content or b"")

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local stand-in for Hugging Face, and an empty cache. What `files` lacks gets `failure`."""
    from huggingface_hub import constants

    server = HTTPServer(("127.0.0.1", 0), _Answer)
    server.files, server.requests = {}, []
    server.failure = 404, {"X-Error-Code": "EntryNotFound"}
    server.address = f"http://127.0.0.1:{server.server_port}"
    for name, value in {
        "ENDPOINT": server.address,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_ASSETS_CACHE": str(tmp_path / "assets"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(time, "sleep", lambda _: None)  # The client waits between its attempts.
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
