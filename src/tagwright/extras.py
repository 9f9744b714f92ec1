"""Libraries that only an extra installs."""

from importlib.util import find_spec

from tagwright.errors import TagwrightError


def require(extra: str, *modules: str) -> None:
    """Stop with the install command unless all of these modules are installed."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise TagwrightError(
            f"This needs {' and '.join(missing)}. In a clone of tagwright, run: "
            f"pip install '.[{extra}]'"
        )
