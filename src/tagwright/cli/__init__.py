"""The `tagwright` command. A command's module imports the library only when it runs."""

import pkgutil
import sys
from typing import Any

import click

from tagwright.cli import commands
from tagwright.cli.output import checked_output
from tagwright.cli.terminal import note, showing_progress
from tagwright.errors import TagwrightError

_BAD_INPUT, _INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        known = name in self.list_commands(context)
        return pkgutil.resolve_name(f"{commands.__name__}.{name}:{name}") if known else None

    def invoke(self, context: click.Context) -> Any:
        try:
            with checked_output(), showing_progress():
                result = super().invoke(context)
                sys.stdout.flush()
                return result
        except BrokenPipeError:
            raise  # Click ends quietly, as `| head` expects
        except TagwrightError as error:
            note(f"Error: {error}")
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            note(f"Error: {place}{error.strerror or error}.")
        except KeyboardInterrupt:
            note("Stopped.")
            context.exit(_INTERRUPTED)
        raise click.exceptions.Exit(_BAD_INPUT)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tagwright")
def main() -> None:
    """Learn from tagged texts, and suggest tags for new ones.

    \b
    Example:
      tagwright train posts.jsonl -o posts.tagwright
      tagwright suggest posts.tagwright "Why is my sourdough so dense?"
    """
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
