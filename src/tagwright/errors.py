"""The errors that a user can cause. Each message names the place and the cure."""


class TagwrightError(Exception):
    """The base of every error that tagwright raises on purpose."""


class InputError(TagwrightError, ValueError):
    """A file, document or setting cannot be used as it is."""


class ModelFileError(InputError):
    """A model file is damaged, too new, or not a model."""
