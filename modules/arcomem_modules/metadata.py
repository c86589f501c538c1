"""The catalogue, in RDF."""

from arcomem import Resource, StandardProcess
from arcomem.triples.vocabulary import ARCOMEM, DCTERMS, PROV, RDF, SCHEMA, capture_iri, page_iri
from arcomem_modules.urls import page_of


class CaptureMetadata(StandardProcess):
    """Describes each capture in RDF, from the catalogue alone: no body is read."""

    def mapper(self, resource: Resource) -> None:
        facts = {
            RDF.type: ARCOMEM.Capture,
            PROV.specializationOf: page_iri(page_of(resource.url)),
            SCHEMA.url: resource.url,
            DCTERMS.date: resource.date,
            DCTERMS.format: resource.detected_mimetype,
            ARCOMEM.declaredFormat: resource.mimetype,
            ARCOMEM.recordType: resource.record_type,
            ARCOMEM.status: resource.status,
            ARCOMEM.size: resource.size,
            ARCOMEM.digest: resource.digest,
            ARCOMEM.truncated: resource.truncated or "",
        }
        capture = capture_iri(resource.id)
        for predicate, value in facts.items():
            if value != "":
                self.triple_store.add(capture, predicate, value)
