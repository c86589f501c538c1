"""Random corpora, and random queries for them."""

import random

from arcomem import open_index
from arcomem.index import IndexOptions, build_index
from arcomem.retrieval.tree import DEFAULT, Node, leaf
from tests.evaluation.naive import Text

FIELDS = ("title", "h1")


class Corpus:
    """Words are drawn by Zipf's law. Some documents are empty, some long, and some alike."""

    def __init__(self, seed, documents, words, longest):
        rng = random.Random(seed)
        self.words = [f"w{number}" for number in range(words)]
        self._odds = [1 / rank for rank in range(1, words + 1)]
        self.texts = []
        for _ in range(documents):
            if self.texts and rng.random() < 0.1:
                self.texts.append(rng.choice(self.texts))
                continue
            length = int(min(rng.paretovariate(1) * 6 - 6, longest))
            drawn = rng.choices(self.words, self._odds, k=length)
            if drawn and rng.random() < 0.03:
                drawn += drawn[-1:] * rng.randrange(longest)
            a, b, c, d = sorted(rng.choices(range(len(drawn) + 1), k=4))
            fields = {"title": [(a, b)], "h1": [(b, c), (c, d)]} if rng.random() < 0.7 else {}
            prior = None if self.texts and rng.random() < 0.5 else -rng.random() * 5
            self.texts.append(Text(drawn, fields, prior))

    def word(self, rng):
        kind = rng.random()
        if kind < 0.04:
            return "absent"
        return rng.choices(self.words, self._odds if kind < 0.7 else None)[0]

    def build(self, folder, engine, numbers=None, **options):
        """Documents are named by their numbers."""
        numbers = numbers or range(len(self.texts))
        folder.mkdir(exist_ok=True)
        (folder / "docs.trectext").write_text("".join(map(self._trec, numbers)))
        priors = ((n, self.texts[n].prior) for n in numbers)
        (folder / "rank").write_text("".join(f"{n}\t{p}\n" for n, p in priors if p is not None))
        options = IndexOptions("none", fields=FIELDS, priors={"rank": folder / "rank"}, **options)
        build_index(folder / "docs.trectext", folder / "index", options, engine)
        return folder / "index"

    def open(self, *arguments, **options):
        return open_index(self.build(*arguments, **options))

    def _trec(self, number):
        words, fields, _ = self.texts[number]
        parts, done = [], 0
        for name, spans in fields.items():
            for begin, end in spans:
                parts += [*words[done:begin], f"<{name}>", *words[begin:end], f"</{name}>"]
                done = end
        body = " ".join(parts + words[done:])
        return f"<DOC>\n<DOCNO>{number}</DOCNO>\n<TEXT>\n{body}\n</TEXT>\n</DOC>\n"


def random_scorer(rng):
    name, key, values = rng.choice(
        [
            ("dirichlet", "mu", [1, 30, 1500]),
            ("dirichlet", "collectionProbability", [0.001, 0.3]),
            ("linear", "lambda", [0.1, 0.9]),
            ("bm25", "k", [0, 0.9, 20]),
            ("bm25", "b", [0, 0.4, 1]),
        ]
    )
    return {DEFAULT: name} | ({key: rng.choice(values)} if rng.random() < 0.6 else {})


def random_window(rng, children):
    width = rng.choice([{}, *({"width": width} for width in (1, 1, 1, 2, 3, 8, 8, 70))])
    return Node(rng.choice(["ordered", "unordered"]), width, tuple(children))


def random_sum(rng, corpus):
    """A weighted sum of words and their windows, as most queries are."""
    scorer, clauses = random_scorer(rng), []
    words = [leaf("positions", corpus.word(rng)) for _ in range(rng.choice([1, 2, 3, 4, 9]))]
    windows = [rng.choices(words, k=rng.choice([2, 2, 2, 3, 5])) for _ in range(rng.randrange(4))]
    if windows and rng.random() < 0.4:
        words, windows = [], windows[:1]
    for child in [*words, *(random_window(rng, members) for members in windows)]:
        weight = rng.choice([1] * 12 + [0, 0.05, 0.05, 3, 3, -1])
        clauses.append(Node("scale", {"weight": weight}, (Node("feature", scorer, (child,)),)))
    return Node("combine", {}, tuple(clauses))


class Trees:
    def __init__(self, rng, corpus):
        self._rng, self._corpus = rng, corpus

    def extents(self, depth):
        rng = self._rng
        match rng.choice(["word", "word", "field", "window", "window", "synonym", "inside"]):
            case "window" if depth:
                return random_window(rng, self._several(self.extents, depth))
            case "synonym" if depth:
                return self._weighted("synonym", self._several(self.extents, depth))
            case "inside" if depth:
                return Node("inside", {}, (self.extents(depth - 1), self.extents(depth - 1)))
            case "field":
                return leaf("extents", rng.choice(FIELDS))
        return leaf("positions", self._corpus.word(rng))

    def counts(self, depth):
        match self._rng.choice(["extents", "extents", "extents", "word", "band", "synonym"]):
            case "band" if depth:
                return Node("band", {}, self._several(self.counts, depth))
            case "synonym" if depth:
                return self._weighted("synonym", self._several(self.counts, depth))
            case "word":
                return leaf("counts", self._corpus.word(self._rng))
        return self.extents(depth)

    def scores(self, depth):
        rng = self._rng
        operators = ["combine", "combine", "max", "or", "wsum", "scale", "not", "filreq", "filrej"]
        match operator := rng.choice(operators * bool(depth) + ["feature", "field", "counts"]):
            case "combine" if rng.random() < 0.3:
                return Node(operator, {}, (leaf("scores", "rank"), self.scores(depth - 1)))
            case "combine" | "max" | "or":
                return Node(operator, {}, self._several(self.scores, depth))
            case "wsum":
                return self._weighted(operator, self._several(self.scores, depth))
            case "scale":
                return Node(operator, {"weight": rng.choice([0.3, 2])}, (self.scores(depth - 1),))
            case "not":  # of a probability that is never 1
                child = Node("feature", {DEFAULT: "linear"}, (leaf("counts", "w1"),))
                return Node(operator, {}, (child,))
            case "filreq" | "filrej":
                return Node(operator, {}, (self.counts(1), self.scores(depth - 1)))
            case "field":
                field = {"field": rng.choice(FIELDS)}
                return Node("feature", random_scorer(rng) | field, (self.extents(1),))
            case "feature":
                return Node("feature", random_scorer(rng), (self.counts(2),))
        return self.counts(2)

    def _several(self, make, depth):
        return tuple(make(depth - 1) for _ in range(self._rng.choice([1, 2, 2, 2, 3])))

    def _weighted(self, operator, children):
        chosen = (n for n in range(len(children)) if self._rng.random() < 0.3)
        return Node(operator, {str(n): self._rng.choice([0.5, 2]) for n in chosen}, children)
