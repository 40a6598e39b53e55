"""Serving the review page, on this machine only."""

import gc
import logging
import threading
import webbrowser

import waitress

from cssc.errors import UserError
from cssc.progress import log
from cssc.review.app import create_app
from cssc.review.session import Session


def serve(session: Session, port: int, open_browser: bool) -> None:
    """Until Ctrl-C."""
    thumbnails = dict(session.dataset.cache.previews.read({item.key for item in session.items}))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            create_app(session, thumbnails), host="127.0.0.1", port=port, threads=8
        )
    except OSError as error:
        raise UserError(
            f"cannot listen on port {port}: {error.strerror}. Choose another --port."
        ) from error
    address = f"http://127.0.0.1:{server.effective_port}/"
    log.info("answers go to %s and %s", *session.book.files.values())
    log.info("open %s (Ctrl-C stops)", address)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    gc.freeze()  # Or a full collection would hold up an answer, to go through the libraries.
    server.run()
