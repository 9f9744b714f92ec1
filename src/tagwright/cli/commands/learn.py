"""tagwright learn"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagwright.cli import options
from tagwright.cli.terminal import note, show
from tagwright.files import locked

if TYPE_CHECKING:
    from tagwright.corpus import Corpus
    from tagwright.formats import ReadOptions
    from tagwright.taggers.base import Tagger


@click.command()
@options.model_file
@click.argument("data", cls=options.Paths, nargs=-1, type=options.READABLE)
@click.option("--rejected", multiple=True, type=options.READABLE, help="Documents with wrong tags.")
@click.option("--forget-tag", multiple=True, metavar="TAG", help="A tag to remove, feedback too.")
@click.option("--forget-user", multiple=True, metavar="ID", help="A user to remove, feedback too.")
@options.reading
def learn(
    model: Path,
    data: tuple[Path, ...],
    rejected: tuple[Path, ...],
    forget_tag: tuple[str, ...],
    forget_user: tuple[str, ...],
    reading: "ReadOptions",
) -> None:
    """Teach a model more tagged documents, without the corpus that it was trained on.

    DATA may be a list from `next`. Each document of --rejected lists tags that are wrong for it.

    \b
    Examples:
      tagwright learn posts.tagwright this-week.jsonl --rejected mistakes.jsonl
      tagwright learn posts.tagwright --forget-tag homework --forget-user 1042
    """
    if not (data or rejected or forget_tag or forget_user):
        raise click.UsageError("Give DATA, --rejected, --forget-tag or --forget-user.")
    import tagwright
    from tagwright.editing.worksheets import is_worksheet
    from tagwright.feedback.forgetting import forget

    worksheets = list(filter(is_worksheet, data))
    corpus, refused = (
        tagwright.read(*paths, **reading) if paths else tagwright.Corpus.of([])
        for paths in ([path for path in data if path not in worksheets], rejected)
    )
    with locked(model):
        tagger = tagwright.load(model)
        before = tagger.record
        for path in worksheets:
            answered, wrong = _answers(path, tagger, reading.get("encoding"))
            corpus, refused = corpus.join([corpus, answered]), refused.join([refused, wrong])
        if data or rejected:
            tagger.learn(corpus, refused)
        n_learned, new_tags = (
            tagger.record.documents - before.documents,
            tagger.tags[len(before.tags) :],
        )
        n_erased = forget(tagger, model, forget_tag, forget_user)
        tagger.save(model)
    if data or rejected:
        n_refused = sum(tagger.knows(tag) for tags in refused.tags for tag in tags)
        show(
            f"Learned {n_learned:,} of {len(corpus):,} documents, {len(new_tags):,} new tags "
            f"and {n_refused:,} rejections."
        )
    if forget_tag or forget_user:
        show(f"Removed {', '.join([*forget_tag, *(f'user {user}' for user in forget_user)])}.")
    if n_erased:
        show(f"Items erased or changed in the feedback store: {n_erased:,}.")


def _answers(path: Path, tagger: "Tagger", encoding: str | None) -> tuple["Corpus", "Corpus"]:
    """The documents to learn from a list that `next` wrote, and those with wrong tags."""
    from msgspec.structs import replace

    from tagwright.corpus import Corpus
    from tagwright.editing.worksheets import read_answers

    tagged, tagless, n_skipped = read_answers(path, tagger.knows, encoding)
    if n_skipped:
        note(f"Rows of {path} with nothing in the column tags, and so skipped: {n_skipped:,}.")
    return Corpus.of([*tagged, *(replace(one, tags=()) for one in tagless)]), Corpus.of(tagless)
