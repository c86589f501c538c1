"""A resource's type, text, title and links are what a browser makes of it."""

import io
import zipfile

import pytest
from PIL import Image

from arcomem.archive import Link, Resource, UnreadableBody

URL = "http://a.org/dir/page.html"
XHTML = (
    '<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml"><body>Hello</body></html>'
)


def page(content, mimetype="text/html"):
    return Resource.of(URL, content, mimetype)


def pdf(text, title, link):
    stream = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        f"/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI({link})>>>>]>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        f"<</Title({title})>>",
    ]
    body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 5 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize(
    "markup",
    [
        "<!DOCTYPE html><p>Hello",
        "\ufeff\n\n<HTML><BODY>Hello",
        "<!-- saved from --><div>Hello</div>",
        "<?xml version='1.0'?><!DOCTYPE html PUBLIC 'x' 'y'><html><body>Hello</body></html>",
        XHTML,
        "<p>Hello</p>".encode("utf-16"),
    ],
)
@pytest.mark.parametrize(
    "header",
    ["", "text/html", "application/xhtml+xml", "image/png", "text/plain", "html", ";;", "text/xml"],
)
def test_a_page_is_a_page_whatever_its_header(markup, header):
    found = page(markup, header)
    assert (found.detected_mimetype, found.text) == ("text/html", "Hello")


@pytest.mark.parametrize(
    ("header", "declared"),
    [
        ("Text/HTML; Charset=UTF-8", "text/html"),
        ("text/html, text/html", "text/html"),
        ('"text/html"', "text/html"),
        ("text/html charset=utf-8", "text/html"),
        ("charset=utf-8", ""),
    ],
)
def test_the_declared_type_is_bare_and_lower_case(header, declared):
    assert page("Hello", header).mimetype == declared


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "tiff", "bmp"])
def test_an_image_is_known_by_its_content(kind):
    Image.new("RGB", (4, 4)).save(image := io.BytesIO(), kind)
    found = page(image.getvalue())
    assert (found.detected_mimetype, found.text, found.links) == (f"image/{kind}", "", ())


@pytest.mark.parametrize(
    ("content", "header", "detected"),
    [
        ("p { color: red }", "text/css", "text/css"),
        ("write('<html>')", "application/javascript", "application/javascript"),
        ('{"a": "<title>"}', "application/json", "application/json"),
        ("Use the <html> tag.", "text/plain", "text/plain"),
        ("Warning: deprecated\n<html><p>Hi", "", "text/html"),
        ("Just words", "text/html", "text/html"),
        ("Not found", "image/png", "text/plain"),
        ("BMW sells cars", "", "text/plain"),
        (
            "<?xml version='1.0'?><svg xmlns='x'><title>a</title></svg>",
            "text/html",
            "image/svg+xml",
        ),
        ("<?xml version='1.0'?><rss><title>a</title></rss>", "text/html", "application/rss+xml"),
        ("<?xml version='1.0'?><table><row/></table>", "text/xml", "text/xml"),
        ("<?xml version='1.0'?><urlset/>", "", "application/xml"),
        (bytes(range(32)) * 9, "text/html", "application/octet-stream"),
        (bytes(range(32)) * 9, "application/x-own", "application/x-own"),
        ("", "image/gif", "image/gif"),
    ],
)
def test_the_header_counts_only_where_the_content_cannot_tell(content, header, detected):
    assert page(content, header).detected_mimetype == detected


def test_only_the_header_tells_zip_files_apart():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a", "b")
    headers = ["application/epub+zip", "text/html"]
    detected = [page(buffer.getvalue(), header).detected_mimetype for header in headers]
    assert detected == ["application/epub+zip", "application/zip"]


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Le cœur a déjà “ses” raisons à Noël, été comme hiver", "cp1252", "ISO-8859-1"),
        ("中国的网络档案保存了许多重要的历史网页，供研究人员使用", "gbk", "gb2312"),
        ("日本のウェブアーカイブは多くの重要なページを保存しています", "shift_jis", "Shift_JIS"),
        ("Веб-архив хранит много важных страниц для исследователей", "cp1251", "windows-1251"),
        ("Ελληνικά, 中文 and déjà vu", "utf-8", "utf8"),
    ],
)
@pytest.mark.parametrize("labelled", ["header", "meta", "nowhere", "misspelt"])
@pytest.mark.parametrize("mimetype", ["text/html", "text/plain"])
def test_text_is_decoded_as_a_browser_does(text, encoding, label, labelled, mimetype):
    charset = {"header": f"; charset={label}", "misspelt": "; charset=iso-8559-1"}.get(labelled, "")
    meta = f"<meta charset={label}>" if labelled == "meta" else ""
    markup = f"{meta}<p>{text}" if mimetype == "text/html" else text
    found = page(markup.encode(encoding), mimetype + charset)
    assert (found.text, found.markup) == (text, markup.encode())


def test_bytes_that_are_not_the_declared_utf_8_are_replaced():
    found = page(b"<p>caf\xe9 noir", "text/html; charset=utf-8")
    assert (found.text, found.markup.decode()) == ("caf\ufffd noir", "<p>caf\ufffd noir")


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<p><b>W</b>ord <a href=x>link</a>, H<sub>2</sub>O", "Word link, H2O"),
        ("<P>one</P>two<BR/>three<div class=a>four</div><h1>five", "one two three four five"),
        ("<table><tr><td>a<td>b<tr><th>c</table><ul><li>d<li>e", "a b c d e"),
        ("<title>T</title><style>p{}</style><p>a<script>x='<p>'</script> <!-- no -->b", "a b"),
        ("<p>a <template>no</template><iframe src=x><p>no</iframe>b", "a b"),
        ("<p>fish &amp; chips&nbsp;&eacute; 1 < 2", "fish & chips é 1 < 2"),
        ("<frameset><frame src=a></frameset>", ""),
        ("", ""),
    ],
)
def test_blocks_part_words_and_inline_tags_do_not(markup, words):
    assert page(markup).text.split() == words.split()


def test_text_has_a_line_for_each_block_and_for_each_line_of_preformatted_text():
    markup = "<h1>A\n  title</h1>\n<p>one<br>two</p><pre>x = 1\ny = <b>2</b></pre><p>the\nend"
    assert page(markup).text == "A title\none\ntwo\nx = 1\ny = 2\nthe end"


def test_the_title_is_the_pages_own():
    assert page("<title> Fish &amp;\n chips </title><title>2</title>").title == "Fish & chips"
    assert page("<body><svg><title>Icon</title></svg>").title == ""
    found = page("<p>a</p><svg><title>Icon</title></svg><title>Late</title><p>b")
    assert (found.title, found.text.split()) == ("Late", ["a", "b"])


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("other.html#part", "http://a.org/dir/other.html"),
        ("../../up?a=1&amp;b=2", "http://a.org/up?a=1&b=2"),
        ("\\root\\x", "http://a.org/root/x"),
        ("//B.org:80", "http://b.org/"),
        (" \n a b\t ", "http://a.org/dir/a%20b"),
        ("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
        ("#top", URL),
        ("javascript:go()", None),
        (" JavaScript:go()", None),
        ("mailto:a@a.org", None),
        ("data:text/html,a", None),
        ("http://[broken", None),
    ],
)
def test_links_are_resolved_as_a_browser_does(reference, url):
    assert [link.url for link in page(f'<a href="{reference}">a</a>').links] == [url] * bool(url)


def test_links_follow_the_base_and_survive_the_reading_of_text():
    found = page("<base href=/b/><a href=x rel=nofollow>An <b>x</b></a><iframe src=y>no</iframe>")
    assert found.text == "An x"
    assert found.links == (
        Link("http://a.org/b/x", "An x", "a", "nofollow"),
        Link("http://a.org/b/y", "", "iframe"),
    )


def test_blocks_part_the_words_of_a_link():
    found = page("<a href=x><h2>Head</h2>line<script>no()</script></a><a href=y><b>W</b>ord</a>")
    assert [link.text for link in found.links] == ["Head line", "Word"]


def test_a_pdf_has_text_a_title_and_links():
    found = page(pdf("Annual report", "Report 2024", "../x"), "application/octet-stream")
    assert (found.detected_mimetype, found.text) == ("application/pdf", "Annual report")
    assert (found.title, found.links) == ("Report 2024", (Link("http://a.org/x"),))


def test_a_broken_pdf_is_refused():
    with pytest.raises(UnreadableBody, match="PDF"):
        _ = page(b"%PDF-1.4\nbroken").text


def test_a_resource_is_immutable_and_decoded_once():
    found = Resource.of(URL, "<p>Hello there", headers={"X-Name": "value"})
    assert found.text is found.text
    assert found.headers["x-NAME"] == "value"
    for name in ("url", "text", "new"):
        with pytest.raises(AttributeError):
            setattr(found, name, "changed")
    with pytest.raises(TypeError):
        found.headers["x-name"] = "changed"
