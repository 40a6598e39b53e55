"""The secret in the page's address, without which other users of the machine get nothing."""

import html
import json
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from wsgiref.types import WSGIApplication

from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.wrappers import Response

_REFUSAL = "This address is out of date or incomplete. Open the one that cssc review has printed."
_LONGEST_BROWSER_START = 60


def behind_secret(app: WSGIApplication, secret: str) -> WSGIApplication:
    """In the path, since a cookie would go to every other port of this machine too."""
    refusal = Response(json.dumps({"error": _REFUSAL}), 403, mimetype="application/json")
    return DispatcherMiddleware(refusal, {f"/{secret}": app})


class Doorway:
    """A private file that leads the browser to the address. Anyone can read a command line."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._file: Path | None = None

    def open(self) -> None:
        """A browser in a sandbox, as Ubuntu's is, can read the home folder but not /tmp."""
        with suppress(OSError):  # The address is printed anyway.
            handle, name = tempfile.mkstemp(".html", "cssc-review-", Path.home())
            self._file = Path(name)
            with open(handle, "w", encoding="utf-8") as file:
                file.write(
                    f'<meta http-equiv="refresh" content="0;url={html.escape(self._address)}">'
                )
            threading.Thread(
                target=webbrowser.open, args=[self._file.as_uri()], daemon=True
            ).start()
            (timer := threading.Timer(_LONGEST_BROWSER_START, self.close)).daemon = True
            timer.start()

    def close(self) -> None:
        if file := self._file:
            self._file = None
            with suppress(OSError):
                file.unlink()
