"""Running the service until it is stopped."""

import gc
import signal
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import uvicorn

from tagwright.errors import InputError
from tagwright.feedback.live import LiveModel
from tagwright.formats import ReadOptions
from tagwright.progress import log, watcher
from tagwright.server.app import create_app
from tagwright.server.guard import Access, host_name, is_loopback
from tagwright.server.review import Files
from tagwright.workbench import Workbench

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_SAVES = 0.25, 60


@dataclass(frozen=True)
class Data:
    """A collection to work on."""

    path: Path
    vocabulary: Sequence[Path]
    reading: ReadOptions


def serve(
    paths: Sequence[Path],
    host: str,
    port: int,
    access: Access,
    files: Files,
    learn: bool = False,
    language: str | None = None,
    data: Data | None = None,
) -> None:
    if data:
        _check_private(host, access)
    if not (is_loopback(host) or access.token or access.public):
        raise InputError(
            f"Other machines could reach the service at {host!r}. Set a token in TAGWRIGHT_TOKEN, "
            "or give --public to serve suggestions alone."
        )
    if access.public and (learn or files != Files()):
        raise InputError("--public changes nothing, so leave out --learn, --merges and --tree.")
    if len({path.stem for path in paths}) < len(paths):
        raise InputError("A model is known by its file's name, and two are the same. Rename one.")
    access = replace(
        access,
        hosts=(host.lower(), *map(host_name, access.hosts)),
        origins=tuple(origin.lower().rstrip("/") for origin in access.origins),
    )
    watching = watcher.set(None)  # the progress of each small update is only noise
    models = {model.name: model for model in (LiveModel(path, learn) for path in paths)}
    for model in models.values():
        if learn and not model.learns:
            log.warning(f"{model.path} takes no feedback: only fast and deep models can learn.")
    workbench = None
    if data:
        watcher.reset(watching)
        workbench = Workbench(
            data.path,
            next((model.tagger for model in models.values()), None),
            vocabulary=data.vocabulary,
            merges=files.merges,
            tree=files.tree,
            keep_unsaved=True,
            **data.reading,
        )
        watcher.set(None)
        threading.Thread(target=_freeze_when_ready, args=[workbench], daemon=True).start()
    config = uvicorn.Config(
        create_app(models, access, files, language, workbench),
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    gc.freeze()  # a full collection over the libraries' objects would stall a request
    with workbench or nullcontext(), _listen(host, port) as listener:
        server = uvicorn.Server(config)
        # Uvicorn raises the signal again once it has stopped, which would cut off the last save.
        for stop in uvicorn.server.HANDLED_SIGNALS:
            signal.signal(stop, server.handle_exit)
        address = f"[{host}]" if ":" in host else host
        names = ", ".join([workbench.name, *models] if workbench else models)
        log.info(f"Serving {names} at http://{address}:{listener.getsockname()[1]}/")
        _run(server, listener, list(models.values()))


def _freeze_when_ready(workbench: Workbench) -> None:
    workbench.wait()
    gc.freeze()


def _check_private(host: str, access: Access) -> None:
    """A listed name or origin lets others in as surely as an open address does."""
    if access.public:
        raise InputError("--data shows your documents, so it cannot be --public.")
    sites = (host_name(origin.partition("://")[2]) for origin in access.origins)
    names = [host, *map(host_name, access.hosts), *sites]
    if not (access.token or all(map(is_loopback, names))):
        raise InputError("Others could reach your documents. Set a token in TAGWRIGHT_TOKEN.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small answers would wait
    return listener


def _run(server: uvicorn.Server, listener: socket.socket, models: list[LiveModel]) -> None:
    stopped = threading.Event()

    def keep_files() -> None:
        last_save = time.monotonic()
        while not stopped.wait(_SECONDS_BETWEEN_LOOKS):
            for model in models:
                model.refresh()
            if time.monotonic() - last_save > _SECONDS_BETWEEN_SAVES:
                for model in models:
                    model.save()
                last_save = time.monotonic()
        for model in models:
            model.save()

    keeper = threading.Thread(target=keep_files)
    keeper.start()
    try:
        server.run([listener])
    finally:
        stopped.set()
        keeper.join()
