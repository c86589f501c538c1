import json

CONFIGURATION = """<offlineConfiguration><processes>
  <standardProcess><id>metadata</id><class>CaptureMetadata</class></standardProcess>
  <standardProcess><id>index</id><class>Index</class><output>index</output></standardProcess>
  <localProcess>
    <id>run</id><class>Retrieval</class><output>results</output>
    <dependencies><dependency>index</dependency></dependencies>
    <configuration>
      <entry><key>queries</key><value>topics.tsv</value></entry>
      <entry><key>scorer</key><value>bm25</value></entry>
      <entry><key>described</key><value>1</value></entry>
    </configuration>
  </localProcess>
</processes></offlineConfiguration>"""

OPERATOR = """
from arcomem.retrieval.evaluation import ScoreOperator

class Count(ScoreOperator):
    def score(self, document, word):
        return len(word) * float(self.parameters["times"])
"""


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_search_prints_folded_hits_and_no_escape_codes(cli, crawl_path):
    text = cli("search", crawl_path, "storm").stdout
    assert "  1. Storm" in text
    assert "3 identical captures: 2020-01-14, 2021-12-31, 2022-01-01" in text
    assert "they say" in text
    assert "\x1b" not in text
    hits = records(cli("search", crawl_path, "storm", "--json", "--no-fold", "--until", "2021"))
    assert [hit["date"][:4] for hit in hits] == ["2020", "2021"]
    assert "closes the harbour" in hits[0]["snippet"]


def test_explain_and_a_broken_query(cli, small_path):
    assert cli("search", small_path, "dogs agreed", "--scorer", "bm25", "--explain").stdout == (
        "#combine( #feature:bm25( #counts:dog() ) #feature:bm25( #counts:term=agre() ) )\n"
    )
    assert "column 9" in cli("search", small_path, "#combine(dog", status=2).stderr


def test_a_path_without_an_index_gets_advice(cli, small_path, tmp_path):
    assert "Build one with" in cli("search", "work/index", "dog", status=1).stderr
    (tmp_path / "work").mkdir()
    (tmp_path / "work/index").symlink_to(small_path)
    assert "Did you mean 'work/index'?" in cli("search", "work", "dog", status=1).stderr
    assert "in quotes" in cli("search", "work/index", "old", "dog", status=1).stderr


def test_a_custom_operator_is_found_in_the_working_folder(cli, small_path, tmp_path):
    (tmp_path / "mine.py").write_text(OPERATOR)
    hits = records(cli("search", small_path, "#feature:class=mine.Count:times=2(cat)", "--json"))
    assert [(hit["docno"], hit["score"]) for hit in hits] == [("d3", 4), ("d2", 2)]


def test_batch_search_reports_a_broken_query_and_runs_the_rest(cli, small, small_path, tmp_path):
    queries = [{"number": "b", "text": "#1(dog"}, {"number": "a", "text": "dog", "requested": 1}]
    parameters = {"index": str(small_path), "scorer": "bm25", "queries": queries}
    (tmp_path / "queries.json").write_text(json.dumps(parameters))
    result = cli("batch-search", "queries.json", "--tag", "mine", status=2)
    (best,) = small.search("dog", 1, scorer="bm25")
    assert result.stdout == f"a Q0 {best.docno} 1 {best.score:.8f} mine\n"
    assert "query b: Query error at column 3" in result.stderr


def test_the_module_and_the_knowledge_base(cli, archive, tmp_path):
    words = ["storm", "blog", "zebra", "#1(storm notes)"] * 20
    (tmp_path / "topics.tsv").write_text("".join(f"q{n}\t{q}\n" for n, q in enumerate(words)))
    (tmp_path / "run.xml").write_text(CONFIGURATION)
    cli("run", "-c", "run.xml", "--input", archive)

    expected = cli("batch-search", "index", "topics.tsv", "--scorer", "bm25").stdout
    assert (tmp_path / "results/run.txt").read_text() == expected
    assert len(expected.splitlines()) == 20 * (6 + 1 + 0 + 1)

    best_for_blog = '?r arcomem:query/dcterms:identifier "q1" ; schema:item ?capture'
    (hit,) = records(cli("search", "index", "storm", "--where", best_for_blog, "--json"))
    assert hit["title"] == "Blog"
    plain = 'PREFIX d: <http://purl.org/dc/terms/> ?capture d:format "text/plain" # a remark'
    (hit,) = records(cli("search", "index", "storm", "--where", plain, "--json"))
    assert hit["url"].endswith("a.txt")
    elsewhere = cli("search", "index", "storm", "--where", plain, "--workspace", "elsewhere")
    assert "No capture in the knowledge base" in elsewhere.stderr
    assert "?capture" in cli("search", "index", "storm", "--where", "?s ?p ?o", status=2).stderr
