"""Serving the review page, on this machine only."""

import gc
import logging
import sys
import threading
import webbrowser

import waitress

from cssc.errors import UserError
from cssc.memory import collect_garbage_rarely
from cssc.pipeline.dataset import Dataset
from cssc.progress import log
from cssc.review.app import create_app
from cssc.review.jobs import Jobs
from cssc.review.measuring import Measuring
from cssc.review.session import Session
from cssc.review.views import Views


def serve(dataset: Dataset, cores: int, port: int, open_browser: bool) -> None:
    """Until Ctrl-C, which writes the results if this run's answers are not in them yet."""
    session = Session(dataset)
    jobs = Jobs(session, cores)
    views = Views(session, Measuring(session), jobs)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(create_app(views), host="127.0.0.1", port=port, threads=8)
    except OSError as error:
        raise UserError(
            f"cannot listen on port {port}: {error.strerror}. Choose another --port."
        ) from error
    at_start, address = views.version(), f"http://127.0.0.1:{server.effective_port}/"
    threading.Thread(target=jobs.extract, daemon=True).start()
    log.info("answers go to %s and %s", *session.record.book.files.values())
    log.info("open %s (Ctrl-C stops)", address)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    # An answer must wait neither for the garbage collector nor for the solver's thread.
    gc.freeze()
    collect_garbage_rarely()
    sys.setswitchinterval(0.0005)
    server.run()
    jobs.stop()
    session.close()
    if views.version() in (at_start, jobs.written):
        return
    if session.stage and session.stage.is_complete and dataset.can_solve(session.classes):
        log.info("your answers are saved. Writing the results; Ctrl-C again leaves that out")
        jobs.write_results(views.version())
    else:
        log.info("your answers are saved. The same command goes on from here")
