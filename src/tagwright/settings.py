"""Typed settings, checked once against their declared ranges."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from tagwright.errors import InputError


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of each model's settings."""

    shareable: bool = False  # leave out everything per document and per user


Kind = TypeVar("Kind", bound=Settings)


def parse_settings(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    """Build settings from Python values, or from the strings of `--set KEY=VALUE`."""
    # People type .5, which is no number to msgspec.
    values = {k: f"0{v}" if re.fullmatch(r"\.\d+", str(v)) else v for k, v in values.items()}
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(sorted(kind.__struct_fields__))
        raise InputError(f"Bad setting: {error}. The settings are: {known}.") from None
