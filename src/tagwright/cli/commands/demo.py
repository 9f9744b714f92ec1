"""tagwright demo"""

from importlib import resources

import click

from tagwright.cli.commands.train import show_training
from tagwright.cli.terminal import show

_QUESTIONS = (
    "Why is my sourdough so dense?",
    "The chain skips whenever I shift gears on a steep climb",
    "Aphids are all over my tomato plants. What should I spray?",
    "How do I undo a git commit that broke my Python tests?",
    "zzqx vvkj",
)


@click.command()
@click.argument("text", required=False)
def demo(text: str | None) -> None:
    """Train on built-in example posts, and suggest tags for a few questions or for TEXT.

    \b
    Example:
      tagwright demo "My bike's brakes squeal in the rain"
    """
    import tagwright
    from tagwright.cli.suggestions import show_suggestions

    with resources.as_file(resources.files("tagwright") / "demo.jsonl") as posts:
        tagger = tagwright.train(tagwright.read(posts))
        show(f"The model-written posts of a made-up hobby forum are in {posts}")
    show_training(tagger)
    for question in _QUESTIONS if text is None else [text]:
        show()
        show(question)
        suggestions = tagger.suggest(question, explain=True)
        show_suggestions(suggestions, indent="  ")
        if not suggestions:
            show("  no tag fits")
