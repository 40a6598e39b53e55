"""The long work behind the page: extracting the features, and writing the results."""

import threading
from dataclasses import replace

from cssc.errors import UserError, one_line
from cssc.files import OWN_FOLDER
from cssc.lock import locked
from cssc.pipeline.folder import run_steps
from cssc.progress import log
from cssc.review.feed import feed
from cssc.review.session import Session


class Jobs:
    def __init__(self, session: Session, cores: int) -> None:
        self._session, self._cores = session, cores
        self.n_extracted, self.problem, self.is_writing = 0, "", False
        self._is_stopped = False
        self.written: object = None
        """What `write_results` was last given, once it has succeeded."""

    def extract(self) -> None:
        session = self._session
        try:
            feed(session.dataset, self._cores, session.offer, self._count)
        except KeyboardInterrupt:  # A worker's, at Ctrl-C.
            pass
        except Exception as error:
            if not self._is_stopped:
                self._fail(error)

    def stop(self) -> None:
        """The extraction ends with the program, and its failure then is no news."""
        self._is_stopped = True

    def start_writing(self, version: object) -> None:
        if not self.is_writing:
            self.is_writing = True
            threading.Thread(target=self.write_results, args=[version], daemon=True).start()

    def write_results(self, version: object) -> None:
        """As `cssc classify` does. The lock makes it wait for the extraction."""
        dataset = replace(self._session.dataset)  # The folder is listed anew.
        try:
            with locked(dataset.destination / OWN_FOLDER):
                run_steps(dataset, self._cores)
            log.info("done: open %s", dataset.files.report)
            self.written, self.problem = version, ""
        except Exception as error:
            self._fail(error)
        finally:
            self.is_writing = False

    def _count(self, n_extracted: int) -> None:
        self.n_extracted = n_extracted

    def _fail(self, error: Exception) -> None:
        expected = isinstance(error, UserError | OSError)
        self.problem = one_line(error) if isinstance(error, UserError | OSError) else repr(error)
        log.error("error: %s", self.problem, exc_info=not expected)
