"""The long work behind the page: extracting the features, and writing the results."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cssc.drivers.folder import run
from cssc.review.feed import complete_stage, feed
from cssc.review.session import Session
from cssc.review.watching import later_listings
from cssc.run.results import REPORT
from cssc.support.errors import UserError, one_line
from cssc.support.files import OWN_FOLDER
from cssc.support.lock import locked
from cssc.support.progress import log


class Jobs:
    def __init__(self, session: Session, cores: int) -> None:
        self._session, self._cores = session, cores
        self.n_extracted, self.problem, self.is_writing = 0, "", False
        self.n_listings, self._is_stopped = 1, threading.Event()
        self.written: object = None
        """What `write_results` was last given, once it has succeeded."""

    def extract(self) -> None:
        """The folder's features, and then those of each later listing, until `stop`."""
        session = self._session
        with self._reporting():
            feed(session.dataset, self._cores, session.offer, self._count)
        for dataset in later_listings(session.dataset, self._is_stopped):
            with self._reporting():
                session.offer(complete_stage(dataset, self._cores))
                self.n_listings, self.problem = self.n_listings + 1, ""

    def stop(self) -> None:
        """The extraction ends with the program, and its failure then is no news."""
        self._is_stopped.set()

    def start_writing(self, version: object) -> None:
        if not self.is_writing:
            self.is_writing = True
            threading.Thread(target=self.write_results, args=[version], daemon=True).start()

    def write_results(self, version: object) -> None:
        """As `cssc classify` does. The lock makes it wait for the extraction."""
        session, dataset = self._session, self._session.dataset.listed_anew()
        try:
            with session.changed:
                session.notice_edits()
                if session.problem:
                    raise UserError(session.problem)
            with locked(dataset.results / OWN_FOLDER):
                run(dataset, self._cores)
            log.info("done: open %s", dataset.results / REPORT)
            self.written, self.problem = version, ""
        except Exception as error:
            self._fail(error)
        finally:
            self.is_writing = False

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:  # A worker's, at Ctrl-C.
            pass
        except Exception as error:
            if not self._is_stopped.is_set():
                self._fail(error)

    def _count(self, n_extracted: int) -> None:
        self.n_extracted = n_extracted

    def _fail(self, error: Exception) -> None:
        expected = isinstance(error, UserError | OSError)
        self.problem = one_line(error) if isinstance(error, UserError | OSError) else repr(error)
        log.error("error: %s", self.problem, exc_info=not expected)
