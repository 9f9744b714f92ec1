"""Libraries that only an extra installs."""

import json
import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from urllib.parse import urlsplit

from tagwright.errors import TagwrightError


def require(extra: str, *modules: str) -> None:
    """Stop with the install command unless all of these modules are installed."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise TagwrightError(f"This needs {' and '.join(missing)}. Run: {_install_command(extra)}")


def _install_command(extra: str) -> str:
    """For this very environment, with the installer and from the source that tagwright came by."""
    from importlib import metadata
    from urllib.request import url2pathname

    try:
        installed = metadata.distribution("tagwright")
    except metadata.PackageNotFoundError:
        return f"pip install '.[{extra}]' in the clone of tagwright"
    origin = json.loads(installed.read_text("direct_url.json") or '{"url": ""}')
    url = urlsplit(origin["url"])
    path = url2pathname(url.path) if url.scheme == "file" else None
    if not url.scheme or (path and not os.path.exists(path)):
        wanted = [f"tagwright[{extra}]=={installed.version}"]  # which the installed copy satisfies
    elif source := origin.get("vcs_info"):
        # The pip that comes with Python 3.11 refuses such a URL without a host.
        place = origin["url"].replace("file:///", "file://localhost/")
        wanted = [f"tagwright[{extra}] @ {source['vcs']}+{place}@{source['commit_id']}"]
    elif path:
        wanted = ["-e"] * origin.get("dir_info", {}).get("editable", False) + [f"{path}[{extra}]"]
    else:
        wanted = [f"tagwright[{extra}] @ {origin['url']}"]
    if (installed.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        words = ["uv", "pip", "install", "--python", sys.executable, *wanted]
    else:
        words = [sys.executable, "-m", "pip", "install", *wanted]
    return shlex.join(words) if os.name == "posix" else subprocess.list2cmdline(words)
