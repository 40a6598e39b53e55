"""Serving the review page, on this machine only."""

import gc
import logging
import secrets
import sys
import threading
from contextlib import closing

import waitress

from cssc.review.access import Doorway, behind_secret
from cssc.review.app import create_app
from cssc.review.jobs import Jobs
from cssc.review.session import Session
from cssc.review.views import Views
from cssc.run.dataset import Dataset
from cssc.run.last_run import are_outdated
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER
from cssc.support.lock import only_holder
from cssc.support.memory import collect_garbage_rarely
from cssc.support.progress import log
from cssc.verdicts.editions import latest_edition


def serve(dataset: Dataset, cores: int, port: int, open_browser: bool) -> None:
    """Until Ctrl-C, which writes the results if there are answers that they lack."""
    refusal = (
        f"another cssc review is using {dataset.results}. Open the address that it has "
        "printed, or stop it first."
    )
    with only_holder(dataset.results / OWN_FOLDER / "review.lock", refusal):
        session = Session(dataset)
        views = Views(session, Jobs(session, cores))
        at_start = views.version()
        _run_server(views, port, open_browser)
        views.jobs.stop()
        session.close()
        is_new = views.version() not in (at_start, views.jobs.written)
        if is_new or are_outdated(dataset.results, latest_edition(dataset.results)):
            _write_at_the_end(views)


def _run_server(views: Views, port: int, open_browser: bool) -> None:
    app, secret = create_app(views), secrets.token_hex(16)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            behind_secret(app, secret), host="127.0.0.1", port=port, threads=8
        )
    except OSError as error:
        raise UserError(
            f"cannot listen on port {port}: {error.strerror}. Choose another --port."
        ) from error
    address = f"http://127.0.0.1:{server.effective_port}/{secret}/"
    threading.Thread(target=views.jobs.extract, daemon=True).start()
    log.info("answers go to %s", views.session.dataset.places.log_to_write)
    log.info("open %s (Ctrl-C stops)", address)
    with closing(Doorway(address)) as doorway:
        app.before_request(doorway.close)
        if open_browser:
            doorway.open()
        # An answer must wait neither for the garbage collector nor for the solver's thread.
        gc.freeze()
        collect_garbage_rarely()
        sys.setswitchinterval(0.0005)
        server.run()


def _write_at_the_end(views: Views) -> None:
    session = views.session
    if session.stage and session.stage.is_complete and session.can_solve:
        log.info("your answers are saved. Writing the results; Ctrl-C again leaves that out")
        views.jobs.write_results(views.version())
    else:
        log.info("your answers are saved. The same command goes on from here")
