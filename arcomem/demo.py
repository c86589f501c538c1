"""`python -m arcomem.demo FOLDER` writes a small crawl of four made-up sites, over five years."""

import gzip
import sys
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

# For each site, its pages: a title, then the text.
SITES = {
    "harbour-gazette.example": [
        "Storm closes the harbour|A winter storm closed the harbour on 14 January 2020. Ferries to "
        "Bergen stayed in port, and the sea wall held against the highest tide in forty years.",
        "Sea wall to be raised|The council voted to raise the sea wall by a metre. Engineers from "
        "Rotterdam expect sea level to rise faster than the old plans allowed for.",
        "Lighthouse becomes a museum|The lighthouse opens as a museum this summer. Its logbooks "
        "record every storm since 1871, and volunteers are scanning them for the town archive.",
        "Fishing fleet returns|The fishing fleet is back from Iceland with a small catch. Crews "
        "say that warmer water has driven the herring north.",
    ],
    "coastal-science.example": [
        "Measuring sea level|Tide gauges and satellites agree that sea level is rising. Our gauge "
        "at the harbour mouth has measured the tide every six minutes since 1962.",
        "Salt marshes as flood defence|A salt marsh slows a storm surge and stores carbon. "
        "Restoring marsh can cost less than a sea wall, and it grows as sea level rises.",
        "Open data on tides|Hourly tide and sea level records are free to download. Each data set "
        "is deposited in an archive, so that results can be checked years later.",
        "Seabird census|Puffins and terns were counted on the cliffs in June. The colony has "
        "shrunk by a third as the fish that feed the chicks move to colder water.",
    ],
    "town-library.example": [
        "Why we keep a web archive|Local news now lives online, and pages vanish. The library's "
        "web archive keeps the town's sites, so that historians can read what was said and when.",
        "Searching the web archive|Search the web archive by word or phrase, then narrow by site "
        "and year. Every capture of a page is kept, with the date on which it was crawled.",
        "The great flood in photographs|An exhibition shows the flood of 1 February 1953, when a "
        "storm surge broke the sea wall and the harbour district was under water for a week.",
    ],
    "musee-maritime.example": [
        "Les archives numériques|Le musée conserve une archive numérique des cartes marines de "
        "Brest et de Marseille. Chaque carte indique le niveau de la mer et les marées.",
        "Phares et tempêtes|Une exposition raconte la vie dans les phares pendant les grandes "
        "tempêtes de l'Atlantique.",
    ],
}
YEARS = range(2020, 2025)


def write_crawl(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for year in YEARS:
        start = datetime(year, 3 + year % 5, 9)
        records = (
            _record(*response, start + timedelta(minutes=number))
            for number, response in enumerate(_responses(year))
        )
        (folder / f"crawl-{year}.warc.gz").write_bytes(b"".join(records))


def _responses(year: int) -> Iterator[tuple[str, str, str, str]]:
    """Each year, every site has one page more."""
    for site, pages in SITES.items():
        links = "".join(f'<a href="https://{other}/">{other}</a> ' for other in SITES)
        for number, page in enumerate(pages[: year - YEARS.start + 1]):
            title, text = page.split("|")
            links += f'<a href="/{number}.html">{title}</a> '
            yield f"https://{site}/{number}.html", "200 OK", "text/html", _page(title, text)
        yield f"https://{site}/", "200 OK", "text/html", _page(site, links)
        yield f"https://{site}/style.css", "200 OK", "text/css", "body { margin: 2em }"
        yield f"https://{site}/old.html", "404 Not Found", "text/html", _page("Not found", "")


def _page(title: str, text: str) -> str:
    return f"<!doctype html><title>{title}</title><h1>{title}</h1><p>{text}</p>"


def _record(url: str, status: str, mimetype: str, body: str, date: datetime) -> bytes:
    response = f"HTTP/1.1 {status}\r\nContent-Type: {mimetype}; charset=utf-8\r\n\r\n{body}"
    record = (
        "WARC/1.1\r\nWARC-Type: response\r\n"
        f"WARC-Record-ID: <{uuid.uuid5(uuid.NAMESPACE_URL, f'{url}@{date}').urn}>\r\n"
        f"WARC-Date: {date.isoformat()}Z\r\nWARC-Target-URI: {url}\r\n"
        "Content-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(response.encode())}\r\n\r\n{response}\r\n\r\n"
    )
    return gzip.compress(record.encode(), mtime=0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_crawl(Path(sys.argv[1]))
