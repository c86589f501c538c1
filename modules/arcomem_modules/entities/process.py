"""The module that puts named entities in the knowledge base."""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from arcomem import ArcomemError, Option, Resource, StandardProcess
from arcomem.triples.vocabulary import ARCOMEM, RDF, SCHEMA, capture_iri, mint
from arcomem_modules.entities.dates import find_dates
from arcomem_modules.entities.mentions import Finder, Mention
from arcomem_modules.entities.model import Model
from arcomem_modules.entities.names import Names, read_names
from arcomem_modules.entities.places import gazetteer
from arcomem_modules.selection import is_document


class SampleGateProcess(StandardProcess):
    """Finds named entities in documents, with their offsets: places, dates and your own names.

    With a model, that finds the places instead of the gazetteer, and people and organisations too.
    """

    options = {
        "names": Option(Path, None, "A list of names, or a table of names and their types."),
        "model": Option(str, "", "A Hugging Face model or its folder, as dslim/bert-base-NER."),
        "model.characters": Option(int, 20_000, "How much of each text the model reads."),
    }

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        if config["names"]:
            read_names(config["names"])
        if config["model"] and not all(map(find_spec, ["torch", "transformers"])):
            raise ArcomemError("option 'model' needs an extra: pip install '.[ner]'")
        if config["model.characters"] < 1:
            raise ArcomemError("option 'model.characters' must be at least 1.")

    def setup(self) -> None:
        names, model = self.config["names"], self.config["model"]
        self._finders: list[Finder] = [Names(names)] if names else []
        self._finders.append(find_dates)
        self._finders.append(
            Model(model, self.config["model.characters"]) if model else gazetteer()
        )

    def mapper(self, resource: Resource) -> None:
        from rdflib import URIRef

        if not is_document(resource):
            return
        if self.config["model"] and len(resource.text) > self.config["model.characters"]:
            self.increment_counter("texts that the model read in part")
        add, capture = self.triple_store.add, capture_iri(resource.id)
        mentions = list(self._mentions(resource.text))
        for entity in dict.fromkeys(mention.entity for mention in mentions):
            iri = URIRef(entity.iri)
            add(capture, SCHEMA.mentions, iri)
            add(iri, RDF.type, SCHEMA[entity.type])
            add(iri, SCHEMA.name, entity.name)
            if entity.value:
                add(iri, RDF.value, entity.value)
        for begin, end, entity in mentions:
            mention = mint("mention", resource.id, f"{begin}-{end}")
            add(capture, ARCOMEM.mention, mention)
            add(mention, ARCOMEM.entity, URIRef(entity.iri))
            add(mention, ARCOMEM.begin, begin)
            add(mention, ARCOMEM.end, end)
            add(mention, SCHEMA.text, resource.text[begin:end])
            self.increment_counter(f"{entity.type} mentions")

    def _mentions(self, text: str) -> Iterator[Mention]:
        """Where they overlap, an earlier finder's win, and then the longer."""
        taken = bytearray(len(text))
        for finder in self._finders:
            for mention in sorted(finder(text), key=lambda m: (m.begin - m.end, m.begin)):
                begin, end, _ = mention
                if not any(taken[begin:end]):
                    taken[begin:end] = b"\1" * (end - begin)
                    yield mention
