"""The three published evaluations: of relations, of whole trees, and of new edges by people."""

from tagwright.hierarchy.scoring.enrichment import rating_sheet, tally_ratings
from tagwright.hierarchy.scoring.ontology import evaluate_ontology, score_tree
from tagwright.hierarchy.scoring.relations import evaluate_relations

__all__ = ["evaluate_ontology", "evaluate_relations", "rating_sheet", "score_tree", "tally_ratings"]
