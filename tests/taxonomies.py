"""A small made-up taxonomy, and items tagged in line with it."""

import random

from tagwright import Document, Vocabulary

BRANCHES = {
    "bread": "sourdough baguette focaccia brioche ciabatta bagel",
    "cheese": "cheddar brie gouda feta stilton edam",
    "fish": "salmon cod tuna trout haddock sardine",
    "fruit": "apple mango cherry plum melon peach",
    "tea": "oolong sencha assam matcha rooibos darjeeling",
}
EDGES = [(kind, parent) for parent, kinds in BRANCHES.items() for kind in kinds.split()]
TAXONOMY = Vocabulary(edges=EDGES)


def items(count=600, seed=0, kinds=1):
    """Each item has a few kinds of one thing, and usually the thing itself."""
    draw = random.Random(seed)
    documents = []
    for _ in range(count):
        parent = draw.choice(sorted(BRANCHES))
        tags = draw.sample(BRANCHES[parent].split(), draw.randint(kinds, kinds + 1))
        documents.append(Document(tags=tags + [parent] * (draw.random() < 0.8)))
    return documents


def repeated(count, *tags, **fields):
    return [Document(tags=tags, **fields)] * count


def pairs(tree, status=None):
    return {edge.pair for edge in tree.edges if status in (None, edge.status)}
