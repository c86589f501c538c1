import random
import re
from importlib.util import find_spec

import pytest
from arcomem_modules.entities.phrases import Phrases
from arcomem_modules.entities.process import SampleGateProcess

from arcomem import ArcomemError, Resource
from arcomem.testing import run_module
from arcomem.triples.vocabulary import ARCOMEM, RDF, SCHEMA


def mentions(text, **config):
    """Each mention's words, with its entity's type and IRI, in the order of the text."""
    page = Resource.of("http://a.example/", text, "text/plain; charset=utf-8")
    graph, found = run_module(SampleGateProcess, [page], config).triples, []
    for mention, entity in graph.subject_objects(ARCOMEM.entity):
        begin, end = (graph.value(mention, edge).value for edge in (ARCOMEM.begin, ARCOMEM.end))
        assert text[begin:end] == graph.value(mention, SCHEMA.text).value
        type = graph.value(entity, RDF.type).removeprefix(str(SCHEMA))
        found.append((begin, text[begin:end], type, str(entity)))
    return [mention[1:] for mention in sorted(found)]


def test_places_have_offsets_in_characters_and_geonames_iris():
    assert mentions("😀 Née in São Paulo, she left for the United\n  Kingdom.") == [
        ("São Paulo", "Place", "https://sws.geonames.org/3448439/"),
        ("United\n  Kingdom", "Place", "https://sws.geonames.org/2635167/"),
    ]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Reading is fun, said Jack London to the New York Times.", []),
        ("see www.France.example or Parisian cafés", []),
        ("She lives in Reading and flew to Sao Paulo.", ["Reading", "Sao Paulo"]),
        ("Hythe, United Kingdom", ["Hythe", "United Kingdom"]),
        ("off Papua New Guinea", ["Papua New Guinea"]),
    ],
)
def test_a_word_is_a_place_only_where_it_reads_as_one(text, places):
    assert [words for words, *_ in mentions(text)] == places


def test_dates_that_leave_no_doubt_are_found():
    dates = ["2014-03-05", "5 March 2014", "March 5th, 2014", "5th of MARCH 2014", "05-Mar-2014"]
    dates += ["Mar. 5, 2014", "5\xa0March\xa02014"]
    others = ["05/03/2014", "31 April 2014", "March 2014", "2014-03-051", "1.2014-03-05"]
    found = mentions("; ".join(dates + others))
    assert found == [(date, "Date", "urn:arcomem:date:2014-03-05") for date in dates]


NAMES = {
    "tabs": "Zoë O'Brien\tPerson\nSmith, Sons\tOrganization\n",
    "commas": 'Zoë O\'Brien, person\n"Smith, Sons",Organisation',
    "semicolons": "sep=;\r\nName;Type\r\nZoë O'Brien;Person\r\n;\r\nSmith, Sons;Organization\r\n",
    "other columns": 'List\n,type,note,name\n,Person,x,Zoë O\'Brien\n,Organization,,"Smith, Sons"',
    "decomposed": " Zoe\u0308  O’Brien \tPerson\t\nSmith, Sons\tOrganization\n\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", NAMES)
def test_a_table_of_names_is_read_as_people_save_it(tmp_path, form, encoding):
    (tmp_path / "names").write_bytes(NAMES[form].encode(encoding))
    found = mentions("Zoë O’Brien joined Smith, Sons.", names=tmp_path / "names")
    assert [mention[:2] for mention in found] == [
        ("Zoë O’Brien", "Person"),
        ("Smith, Sons", "Organization"),
    ]


def test_a_plain_list_keeps_its_commas_and_wins_over_the_gazetteer(tmp_path):
    (tmp_path / "names").write_text("Paris\nSmith, John\n故宫\nAda\n")
    found = mentions("In Paris, Smith, John met Adam. 我去故宫了", names=tmp_path / "names")
    assert found[0] == ("Paris", "Thing", "urn:arcomem:thing:Paris")
    assert [words for words, *_ in found] == ["Paris", "Smith, John", "故宫"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "holds no names"),
        ("Ada,Person\nBob,Persn", ":2: 'Persn' is none of Person"),
        ("Ada\tPerson\tnote", ":1: expected a name"),
        ("Ada\tPerson\nAda\tProduct", ":2: 'Ada' has the type Person already"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "names").write_text(content)
    with pytest.raises(ArcomemError, match=message):
        mentions("", names=tmp_path / "names")


def test_phrases_are_found_where_a_regex_finds_them():
    phrases, rng = ["a", "a b", "b a b", "ab", "é b"], random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices(["a", "b", "é", "😀", ".", " ", " ", "\n", "\xa0"], k=30))
        expected = {
            (*match.span(1), phrase)
            for phrase in phrases
            for match in re.finditer(r"(?=\b(%s)\b)" % phrase.replace(" ", r"\s+"), text)  # noqa: UP031
        }
        assert set(Phrases(phrases).find(text)) == expected


@pytest.mark.skipif(find_spec("transformers") is not None, reason="the extra is installed")
def test_a_model_without_the_extra_says_what_to_install():
    with pytest.raises(ArcomemError, match=r"pip install .*\[ner\]"):
        mentions("", model="dslim/bert-base-NER")


@pytest.mark.ner
def test_a_model_finds_people_organisations_and_places():
    filler = "the tide came in and went out again. " * 40  # so that there are several passages
    menu = "Home | Arts & Music | Computers & Technology\n"
    text = f"{menu}😀 {filler}On 5 March 2014, Tim Berners-Lee visited Siemens in Munich."
    assert mentions(text, model="dslim/bert-base-NER") == [
        ("5 March 2014", "Date", "urn:arcomem:date:2014-03-05"),
        ("Tim Berners-Lee", "Person", "urn:arcomem:person:Tim%20Berners-Lee"),
        ("Siemens", "Organization", "urn:arcomem:organization:Siemens"),
        ("Munich", "Place", "https://sws.geonames.org/2867714/"),
    ]


@pytest.mark.ner
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ArcomemError, match="can't be loaded"):
        mentions("text", model=tmp_path)
