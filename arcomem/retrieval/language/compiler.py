"""Tells which mode a query is in, and turns it into an explicit tree."""

from dataclasses import replace

from arcomem.common.errors import UsageError
from arcomem.index.analysis import Analyzer
from arcomem.retrieval.language import builders as build
from arcomem.retrieval.language.settings import Model, check_mode
from arcomem.retrieval.language.simple import SimpleParser
from arcomem.retrieval.language.spellings import has_bare_word, has_operator
from arcomem.retrieval.language.structured import Rewriter
from arcomem.retrieval.language.syntax import Expression, check_length, parse
from arcomem.retrieval.tree import Node, leaf

NOTHING = Node("combine")
"""The tree of a query that has no words."""


def compile_query(
    query: str,
    mode: str | None,
    model: Model | None,
    simple: SimpleParser,
    rewriter: Rewriter,
    binned: bool,
) -> Node:
    """With `binned`, plain words take their stored scores."""
    check_length(query)
    check_mode(mode)
    dependence = model if model and model.name != "rm3" else None
    if mode == "simple" or not (mode or has_operator(query)):
        node = _from_simple(simple.parse(query), dependence, rewriter.scorer, binned and not model)
    else:
        node = _from_structured(query, mode, dependence, rewriter)
    if not node:
        return NOTHING
    return rewriter.expand(node, model) if model and not dependence else node


def compile_extents(query: str, rewriter: Rewriter) -> Node | None:
    """Several items are read as a phrase."""
    items = parse(query)
    return rewriter.rewrite(Expression("1", query, 0, children=items))


def explicit_text(node: Node, analyzer: Analyzer) -> str:
    """A query that gives this very tree. A stem that would be stemmed again is marked `term=`."""

    def exact(node: Node) -> Node:
        if node.operator in build.WORD_LISTS and analyzer.terms(node.name) != [node.name]:
            return Node(node.operator, {"term": node.name})
        return replace(node, children=tuple(map(exact, node.children)))

    return str(exact(node))


def _from_simple(
    words: list[build.Weighted], model: Model | None, scorer: Node, binned: bool
) -> Node | None:
    if not words:
        return None
    if binned and all(node.operator == "positions" for _, node in words):
        return build.weighted_sum((weight, leaf("binned", node.name)) for weight, node in words)
    if model:
        return build.dependence_model(words, model, scorer)
    return build.weighted_sum((weight, build.scored(node, scorer)) for weight, node in words)


def _from_structured(
    query: str, mode: str | None, model: Model | None, rewriter: Rewriter
) -> Node | None:
    items = parse(query)
    whole = items[0] if len(items) == 1 else Expression("combine", query, 0, children=items)
    sums = mode == "explicit" or not (mode or has_bare_word(whole))
    rewriter = replace(rewriter, sums=sums)
    if not model:
        return rewriter.scores(whole)
    units = whole.children if whole.operator == "combine" and not whole.parameters else [whole]
    try:
        return rewriter.dependence_model(units, model)
    except UsageError as error:
        raise UsageError(
            f"The model {model.name} takes a list of words or windows. "
            f"To use it on a part of a query, write #{model.name}(...) there.\n{error}"
        ) from None
