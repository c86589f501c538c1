"""The text of documents, as files for other tools."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from arcomem import Option, Resource, StandardProcess
from arcomem.process import Pair
from arcomem.triples.vocabulary import DCTERMS, capture_iri
from arcomem_modules.selection import HTML, is_document

_LANGUAGE_SAMPLE = 1000  # characters
_ROW_GROUP_BYTES = 16 * 2**20


class ExtractText(StandardProcess):
    """Writes the text, title and language of pages, plain text and PDFs to JSONL or Parquet.

    The columns are id, url, date, mimetype, title, language and text.
    """

    needs_output = True
    options = {
        "format": Option(str, "jsonl", "The files' format.", choices=["jsonl", "parquet"]),
        "main.content": Option(bool, False, "Leave out menus, footers and the like."),
        "language": Option(bool, True, "Identify each text's language."),
        "triples": Option(bool, True, "Put titles and languages in the knowledge base too."),
    }

    def mapper(self, resource: Resource) -> Iterator[Pair]:
        if not is_document(resource):
            return
        is_trimmed = self.config["main.content"] and resource.detected_mimetype == HTML
        text = _main_content(resource) if is_trimmed else resource.text
        language = _language(text) if self.config["language"] else None
        if self.config["triples"]:
            for predicate, value in [(DCTERMS.title, resource.title), (DCTERMS.language, language)]:
                if value:
                    self.triple_store.add(capture_iri(resource.id), predicate, value)
        row = {
            "id": resource.id,
            "url": resource.url,
            "date": resource.date,
            "mimetype": resource.detected_mimetype,
            "title": resource.title,
            "language": language,
            "text": text,
        }
        yield resource.id, orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)

    def write(self, pairs: Iterator[Pair], part: Path) -> None:
        lines = (line for _, line in pairs)
        if self.config["format"] == "parquet":
            _write_parquet(lines, part.with_suffix(".parquet"))
        else:
            with part.with_suffix(".jsonl").open("wb") as file:
                file.writelines(lines)


def _main_content(resource: Resource) -> str:
    from resiliparse.extract.html2text import extract_plain_text

    page = resource.markup.decode(errors="replace")
    return extract_plain_text(page, main_content=True, list_bullets=False, alt_texts=False)


def _language(text: str) -> str | None:
    """Judged on the middle of the text, as both ends of a page tend to be navigation."""
    import py3langid

    start = max(0, (len(text) - _LANGUAGE_SAMPLE) // 2)
    sample = " ".join(text[start : start + _LANGUAGE_SAMPLE].split() or text.split()[:150])
    return py3langid.classify(sample)[0] if any(map(str.isalpha, sample)) else None


def _write_parquet(lines: Iterator[bytes], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    names = ["id", "url", "date", "mimetype", "title", "language", "text"]
    as_json = pa.schema(dict.fromkeys(names, pa.string()))
    schema = as_json.set(names.index("date"), pa.field("date", pa.timestamp("ms", "UTC")))
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for rows in _row_groups(lines):
            writer.write_table(pa.Table.from_pylist(rows, as_json).cast(schema))


def _row_groups(lines: Iterator[bytes]) -> Iterator[list[dict[str, str]]]:
    rows, size = [], 0
    for line in lines:
        rows.append(orjson.loads(line))
        if (size := size + len(line)) >= _ROW_GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows
