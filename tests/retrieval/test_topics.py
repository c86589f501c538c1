import json
import random

import pytest

from arcomem import ArcomemError
from arcomem.retrieval.trec.topics import read_topics

EXPECTED = [("51", "R&D café"), ("52", '"white house" <b')]
RECORDS = [{"number": number, "text": text} for number, text in EXPECTED]
FORMS = {
    "tsv": '51\tR&D café\n\n52\t"white house" <b\n',
    "tsv with a header": '# notes\nqid\tquery\n 51 \t R&D café\t\n52\t"white house" <b\n\t\n',
    "tsv from a spreadsheet": '51\tR&D café\n52\t"""white house"" <b"\n',
    "csv": 'Query,Notes,Query ID\nR&D café,"a,\nb",51\n"""white house"" <b",,52\n,,\n',
    "semicolons": '"51";"R&D café"\n"52";"""white house"" <b"\n',
    "trec": """
<top>
<head> Tipster Topic Description
<num> Number:  051
<title> Topic: R&D
café

<desc> Description:
What is there?
</top>
<TOP><NUM>52</NUM><TITLE>"white house" <b </TITLE><DESC>Who?</DESC></TOP>
""",
    "galago xml": """
<parameters>
  <query><number>51</number><text> R&amp;D café </text></query>
  <query><text><![CDATA["white house" <b]]></text><number>52</number></query>
</parameters>""",
    "web track": """<webtrack2009>
  <topic number="51"><query>R&amp;D café</query></topic>
  <topic number="52"><query>"white house" &lt;b</query></topic>
</webtrack2009>""",
    "galago json": json.dumps({"queries": RECORDS}, indent=1, ensure_ascii=False),
    "json list": json.dumps(RECORDS),
    "json lines": "\n\n".join(json.dumps({"_id": int(n), "text": text}) for n, text in EXPECTED),
}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "topics").write_bytes(text.encode(encoding))
        return read_topics(tmp_path / "topics", **options)

    return read


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_every_form_gives_the_same_topics(read, form, encoding, newline):
    topics = read(FORMS[form].replace("\n", newline), encoding)
    assert [(topic.id, topic.text) for topic in topics] == EXPECTED


def test_quotes_in_a_typed_file_make_a_phrase(read):
    topics = read('1\t"white house"\n2\t"a" "b"\n3\t"open\n4\t' + "long " * 50_000)
    assert [topic.text for topic in topics[:3]] == ['"white house"', '"a" "b"', '"open']
    assert [topic.text for topic in read('"1"\t"white house"\n')] == ["white house"]


def test_another_section_of_trec_topics(read):
    assert [topic.text for topic in read(FORMS["trec"], field="desc")] == ["What is there?", "Who?"]


def test_galago_parameters_are_global_or_per_query(read):
    own = {"number": "2", "text": "b", "scorer": "bm25", "b": 0.4, "requested": 3}
    queries = [{"number": "1", "text": "a"}, own]
    first, second = read(json.dumps({"index": "ix", "requested": 5, "mu": 9, "queries": queries}))
    assert (first.options, first.indexes) == ({"k": 5, "scorer": "dirichlet:mu=9"}, ("ix",))
    assert second.options == {"k": 3, "scorer": "bm25:b=0.4"}
    (topic,) = read(
        "<parameters><index>a</index><index>b</index><count>7</count><queryType>simple</queryType>"
        "<query><number>1</number><text>x</text></query></parameters>"
    )
    assert (topic.options, topic.indexes) == ({"k": 7, "mode": "simple"}, ("a", "b"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\ta\nwhite house\n", "topics:2: expected an id, a tab"),
        ("1\ta\n1\tb\n", "topics:2: query 1 is already at .*topics:1"),
        ("my query\ta\n", "must be one word"),
        ("\n", "no queries"),
        ("\n<top><title>a</top>", "topics:2: the topic has no <num>"),
        ("<parameters>\n<query><number>1</number></query></parameters>", ":2: .* no 'text'"),
        ('{"queries": [\n}', "topics:2: not valid JSON"),
        ('{"queries": [3]}', "query 1: the query has no 'number'"),
        ('{"id": 1, "text": "a"}\n{"id": 2}\n{"id": 3}', "topics:2: the query has no 'text'"),
        ('{"requested": 0, "queries": [{"id": 1, "text": ""}]}', "must be 1 or more"),
        ("[" * 100_000, "nests too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_placed(read, text, message):
    with pytest.raises(ArcomemError, match=message):
        read(text)


def test_a_damaged_file_is_read_or_refused_by_name(read):
    rng, marks = random.Random(1), [*'\t\n\r\0"<>{}[],;:&#', "9" * 5000, "null", "<top>", ""]
    for form in [*FORMS.values()] * 12:
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(form))
            form = form[:at] + rng.choice(marks) + form[at + rng.randint(0, 3) :]
        try:
            assert read(form)
        except ArcomemError as error:
            assert "topics" in str(error)


def test_a_query_about_a_charset_does_not_set_the_files(read):
    assert read('1\tcafé\n2\t<meta charset="iso-8859-1">\n')[0].text == "café"


@pytest.mark.parametrize("text", ["café naïve", "don’t panic", "São Paulo", "“sea wall” for 5 €"])
def test_a_short_file_in_the_western_code_page_keeps_its_letters(read, text):
    assert [topic.text for topic in read(f"1\t{text}\r\n", "cp1252")] == [text]
