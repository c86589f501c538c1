"""TagTokenizer's words and fields: by its rules, by a naive tokenizer, and by an HTML parser."""

import random
import re
import time
import unicodedata

import pytest
from selectolax.lexbor import LexborHTMLParser

from arcomem.archive import read_resources
from arcomem.index.analysis import Analyzer, fold
from arcomem.index.analysis.tokenizer import Tokenizer
from arcomem.index.document import DocumentBatch, Tag
from arcomem.index.steps.analysis import FIELD_OF_TAG
from arcomem.markup.texts import Texts
from tests.conftest import ROOT

RULES = re.findall(
    r"^\| [^|]+ \| `([^`]+)` \| `([^`]+)` \|$", (ROOT / "docs/indexing.md").read_text(), re.M
)
words_of = Analyzer("none").words


def tokenize(*markups, html=True):
    markups = [markup.encode() if isinstance(markup, str) else markup for markup in markups]
    batch = DocumentBatch([""] * len(markups), Texts.of(markups), [html] * len(markups))
    return list(Tokenizer(FIELD_OF_TAG).tokenize(batch))


def parsed_words(markup):
    tree = LexborHTMLParser(markup)
    tree.strip_tags(["script", "style"])
    return words_of(tree.root.text(separator=" "))


def test_the_rules_in_the_manual_hold():
    assert len(RULES) == 9
    documents = tokenize(*(text for text, _ in RULES))
    assert [" ".join(document.terms) for document in documents] == [words for _, words in RULES]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("192.168.0.1 v1.2. end.Start", "192.168.0.1 v1.2 end start"),
        ("U.S.A.'s e.g. a.b.cd", "usa s eg ab cd"),
        ("'quoted' rock'n'roll dogs'", "quoted rocknroll dogs"),
        ("no\u00a0break\u2003em\u3000wide「x」“y”", "no break em wide x y"),
        ("hy\u00adphen e\u0301te\u0301 Œuvre Łódź İstanbul", "hyphen ete oeuvre lodz istanbul"),
        ("ΟΔΟΣ οδος Йод हिन्दी 한국어", "οδοσ οδοσ йод हिन्दी 한국어"),
        ("ＡＢＣ１ ｶﾞ が", "abc1 ガ が"),
        (f"a {'x' * 99} {'y' * 100} b", f"a {'x' * 99} b"),
        ("&#233;t&#xE9; &copy2020 &nosuch; &#150;", "ete 2020 nosuch"),
        ("1 < 2 and 3 > 2 <3", "1 2 and 3 2 3"),
        ("a<!-- b > c -->d<?e?>f<p x='>g'>h", "a d f h"),
        ("a<STYLE>b</style >c<script>'</p>'d", "a c"),
        ("<title>a<b>c</title><textarea><i></textarea>", "a b c i"),
    ],
)
def test_words(text, words):
    assert tokenize(text)[0].terms == words.split()


def test_outside_html_only_well_formed_tags_are_markup():
    [document] = tokenize("if a<b and c>d <me@home> R&D <F P=105>x</F> pre&hyph;war", html=False)
    assert " ".join(document.terms) == "if a b and c d me home r d x pre war"


def test_fields_and_titles():
    first, second = tokenize(
        "<TITLE> Two\n words </title>x<h1>a<h2>b</h2>c</h1></h3>y<h4>z", "<h1>q</h1>"
    )
    assert first.metadata == {"title": "Two words"}
    headings = [Tag("heading", 3, 6), Tag("heading", 4, 5), Tag("heading", 7, 7)]
    assert sorted(first.tags) == [*headings, Tag("title", 0, 2)]
    assert (second.metadata, second.tags) == ({}, [Tag("heading", 0, 1)])


def naive_words(text):
    """The rules as a pattern over the kinds of the characters."""

    def kind(character):
        category = unicodedata.category(character)
        if character in ".'’\u00ad":
            return "." if character == "." else "J"
        if character in "東京の":
            return "U"
        return "D" if category == "Nd" else category[0] if category[0] in "LM" else " "

    word = r"UM*|(?:LM*(?:\.L(?![LD])M*)+|L|D(?:M*\.D)*)(?:J*(?:[LM]|D(?:M*\.D)*))*"
    spans = (found.span() for found in re.finditer(word, "".join(map(kind, text))))
    return fold([text[a:b] for a, b in spans if len(text[a:b].encode()) < 100])


def test_random_text_has_the_words_of_a_naive_tokenizer():
    chance = random.Random(1)
    common = ["a", "B", "word", "7", "42", " ", " ", ".", ". ", "-", "x" * 15, "y" * 61, " " * 40]
    rare = ["'", "’", "\u00ad", "é", "Я", "\u0301", "東", "京", "の", "—", "٣", "😀", "𝐀", "\n"]
    texts = [
        "".join(chance.choices(chance.choice([common, common + rare]), k=chance.randrange(60)))
        for _ in range(3000)
    ]
    for text, document in zip(texts, tokenize(*texts), strict=True):
        assert document.terms == naive_words(text) == words_of(text), text


def test_a_growing_vocabulary_keeps_similar_words_apart():
    words = [f"{'common' * (number % 5)}{number}" for number in range(150_000)]
    assert tokenize(" ".join(words * 2))[0].terms == words * 2


def test_random_markup_has_the_words_of_an_html_parser():
    """Every tag has a space beside it, as a parser drops stray ones without parting words."""
    chance = random.Random(2)
    pieces = [
        *("one ", "Two", " é ", "&amp;", "&eacute", "&notit;", "&#65;", "&#x", "&", " < ", ">"),
        *(" <p>", " </p>", " <b ", " <a href=", '"', "'", "=", "/", " <br/>", " </ x>", " <?pi "),
        *(" <!--", "-->", "--!>", "-", " <!x", " <style>", " </STYLE>", " <title>", " </title>"),
    ]
    markups = ["".join(chance.choices(pieces, k=chance.randrange(25))) for _ in range(3000)]
    for markup, document in zip(markups, tokenize(*markups), strict=True):
        assert document.terms == parsed_words(markup), markup


def test_a_tag_ends_where_an_html_parser_ends_it_whatever_its_quotes():
    chance = random.Random(4)
    pieces = [' a="b"', ' c="d>e"', " f='g>'", " h=i", ' j = ">"', '="', '"', *"=>/ ", "k" * 20]
    insides = ("".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(3000))
    markups = [f'one <p x{inside}> two "> three' for inside in insides]
    for markup, document in zip(markups, tokenize(*markups), strict=True):
        assert document.terms == parsed_words(markup), markup


def test_real_pages_have_the_words_of_an_html_parser(shared):
    resources = read_resources(shared / "data/archives")
    pages = [r.markup for r in resources if r.digest and r.detected_mimetype == "text/html"]
    ours = [set(document.terms) for document in tokenize(*pages)]
    theirs = [set(parsed_words(page.decode())) for page in pages]
    different = sum(len(a ^ b) for a, b in zip(ours, theirs, strict=True))
    assert len(pages) > 100 and different < 0.001 * sum(map(len, theirs))


@pytest.mark.parametrize("html", [True, False])
def test_no_bytes_break_a_kernel_or_reach_the_next_document(html):
    chance = random.Random(3)
    pieces = [bytes([byte]) for byte in b"<>/&#;!-='\"x1. \0\x80\xc3\xe6\xed\xf0\xff"]
    pieces += [b"<script", b"<title>", b"</title", b"<h1>", b"<!--", b"<![CDATA[", b"&nGt;", b"&#x"]
    noise = [b"".join(chance.choices(pieces, k=chance.randrange(40))) for _ in range(5000)]
    documents = tokenize(*(m for junk in noise for m in (junk, b"t>next</p> one")), html=html)
    assert {tuple(document.terms) for document in documents[1::2]} == {("t", "next", "one")}
    for document in documents:
        assert all(0 <= begin <= end <= len(document.terms) for _, begin, end in document.tags)


@pytest.mark.parametrize("html", [True, False])
@pytest.mark.parametrize(
    "piece", ["<", "<a ", "<a b='", "</", "<!--", "<!x", "&", "&#1", "<h1>", "<title>", "a.", "a'"]
)
def test_repeated_markup_takes_linear_time(piece, html):
    """Were it quadratic, this would take minutes."""
    tokenize("compiled")
    start = time.process_time()
    tokenize(piece * (2**20 // len(piece)), html=html)
    assert time.process_time() - start < 10
