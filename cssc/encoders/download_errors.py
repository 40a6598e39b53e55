"""Why a model could not be downloaded. The libraries report most causes as a lost connection."""

import errno
import os
import ssl
from collections.abc import Iterator
from http import HTTPStatus

_FULL = errno.ENOSPC, errno.EDQUOT
_UNWRITABLE = errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST
_COPY = "or copy the folder HF_HOME from a machine that has the model (see docs/cluster.md)"


def explain_download(error: BaseException) -> str | None:
    """The cause and its remedy, or None if it is no known failure of a download."""
    chain = list(_chain(error))
    explained = (why(cause) for why in (_of_disk, _of_hub, _of_network) for cause in chain)
    return next(filter(None, explained), None)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those that led to it. A retry can make them a ring."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _of_disk(error: BaseException) -> str | None:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The Xet client passes on only the system's words.
    if any(os.strerror(code) in str(error) for code in _FULL):
        return (
            f"there is no room left for {HF_HUB_CACHE}. Free some space, or set HF_HOME to a "
            "folder on another disk."
        )
    if isinstance(error, OSError) and error.errno in _UNWRITABLE and error.filename:
        return (
            f"{error.filename} cannot be written ({error.strerror}). Set HF_HOME to a folder "
            "that you may write to."
        )
    return None


def _of_hub(error: BaseException) -> str | None:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.OfflineModeIsEnabled):
        return (
            f"it is not in {constants.HF_HUB_CACHE}, and offline mode is on. Unset HF_HUB_OFFLINE "
            f"and TRANSFORMERS_OFFLINE for one run, {_COPY}."
        )
    if isinstance(error, errors.GatedRepoError):
        return "it is gated. Accept its terms on its page at Hugging Face, and run `hf auth login`."
    if isinstance(error, errors.HFValidationError):
        return "there is no such folder, and no model can have that name. Check its spelling."
    if isinstance(error, errors.RepositoryNotFoundError):
        return "there is no such model. Check its name; a private one needs `hf auth login`."
    if isinstance(error, errors.FileMetadataError):
        return (
            "the answer did not come from Hugging Face. Sign in to the network if it asks for "
            "that, and check your proxy and HF_ENDPOINT."
        )
    if isinstance(error, errors.HfHubHTTPError):
        return _of_status(error.response.status_code)
    return None


def _of_status(status: int) -> str:
    if status == HTTPStatus.NOT_FOUND:
        return (
            "the server lacks that model, its revision or one of its files (HTTP 404). Check "
            "its name, and HF_ENDPOINT if you use a mirror."
        )
    if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"the server is busy or down (HTTP {status}). Try again later."
    return (
        f"the server or a proxy refused (HTTP {status}). Check HF_TOKEN and whether your network "
        f"allows Hugging Face, {_COPY}."
    )


def _of_network(error: BaseException) -> str | None:
    # By name, since the HTTP library differs between the releases of huggingface_hub.
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if "TransportError" not in kinds:
        return None
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _chain(error)):
        return (
            "the server's certificate is not trusted. If your network inspects traffic, set "
            "SSL_CERT_FILE to its certificates."
        )
    if "ProxyError" in kinds:
        return f"the proxy refused ({error}). Check HTTPS_PROXY, {_COPY}."
    return (
        f"there is no connection to the server ({str(error) or type(error).__name__}). "
        f"Run once with a network, {_COPY}."
    )
