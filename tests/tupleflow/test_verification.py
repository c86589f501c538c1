"""Job files: their spellings, and the faults found in them before any work."""

import contextlib
import copy
import random

import pytest
from lxml import etree

from arcomem.common.errors import ConfigurationError
from arcomem.tupleflow import Input, Job, Multi, Output, sort, step, verify

SORTER = '<step class="galago.tupleflow.Sorter">\n          <class>wordcount.WordCount</class>'
ITEM = "mine.Item"


def faults(job):
    with pytest.raises(ConfigurationError) as caught:
        verify(job)
    return [(problem.line, problem.message) for problem in caught.value.problems]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('class="wordcount.TokenizeFile"', 'calss="x.Y"', 42, "'calss'. Did you mean 'class'?"),
        ("wordcount.TokenizeFile", "galago.parse.TagTokeniser", 42, "Did you mean 'TagTokenizer'"),
        ("wordcount.TokenizeFile", "wordcont.TokenizeFile", 42, "Did you mean 'wordcount'"),
        ("wordcount.TokenizeFile", "wordcount.FileName", 42, "not a Source, StandardStep or"),
        ('<step class="wordcount.TokenizeFile"/>', "\n", 44, "takes list, but is given FileName"),
        ("<order>+word</order>", "<order>-word</order>", 44, "does not declare the order '-word'"),
        ("<order>+word</order>", "<order>word</order>", 44, "'word' is not an order"),
        ("<order>+word</order>", "<order/>", 48, "given WordCount in no order; put a Sorter"),
        ("<order>+word</order>", "", 44, "Sorter needs <order>"),
        ("<order>+word</order>", "<order>+word</order>" * 2, 46, "only once"),
        (SORTER, f"{SORTER}<reduser>x</reduser>", 45, "Did you mean 'reducer'"),
        (SORTER, f"{SORTER}<reducer>WordCountReducer</reducer>", 44, "from WordCount to WordCount"),
        (SORTER, f"{SORTER}<memory>lots</memory>", 45, "not a size such as 500M"),
        (SORTER, f"{SORTER}<object-limit>0</object-limit>", 44, "1 or more"),
        ('value="texts"', 'value="txets"', 24, "txets does not exist"),
        ("${output}", "${ouptut}", 60, "no property 'ouptut'. Did you mean 'output'"),
        ('value="counts.tsv"', 'value="."', 59, "would destroy an input"),
        ('value="4"', 'value="four"', 8, "hashCount must be a number from 1 to 500, not 'four'"),
        ('value="4"', 'value="0"', 8, "not '0'"),
        ('hash="+filename"', 'hash="+name"', 8, "does not declare the order '+name'"),
        ('assignment="each"', 'assignment="one"', 10, "each or combined, not 'one'"),
        ('assignment="each"', "", 10, "needs the attribute 'assignment'"),
        ('assignment="combined"', 'assignment="each"', 59, "4 instances would all write"),
        ("<stages>", "<stages><stag/>", 18, "can't hold <stag>. Did you mean 'stage'"),
        ('"+word">', '"+word" hashCount="2">', 12, "no effect without a hash"),
    ],
)
def test_one_fault_gives_one_message_at_its_line(old, new, line, message, example, edit):
    edit(example, old, new)
    ((found_at, found),) = faults(Job.from_file(example))
    assert found_at == line
    assert message in found


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<input stage="stage_1"', '<input stage="stage1"', "no stage 'stage1'. Did you mean"),
        ('<input stage="stage_1"', '<input stage="stage_2"', "<input> is the producer"),
        ('endpoint="filenames"', 'endpoint="filename"', "no output 'filename'. Did you mean"),
        (
            'endpoint="filenames"',
            'endpoint="x"',
            "'filenames' of stage 'stage_1' has no connection",
        ),
        ('order="+word">', 'order="+word-count">', "carries WordCount by '+word -count', but"),
        ('<stage id="stage_3">', '<stage id="stage_2">', "already a stage 'stage_2'"),
        ('<stage id="stage_3">', '<stage id="../up">', "the id '../up' must be"),
        ('<input id="filenames"/>', "", "must start with an <input> or a Source"),
        ('<output id="wordCounts"/>', "", "results go nowhere"),
        ('<output id="wordCounts"/>', '<output id="wordCounts"/>' * 2, "is a <multi> missing"),
        (
            'wordcount.TokenizeFile"/>',
            'FileSource"><file>.</file></step>',
            "must be the first step",
        ),
        (
            '<connection class="wordcount.FileName"',
            '<connection class="pathlib.Path"',
            "not a tuple",
        ),
        ("${input}", "<path>x</path>", "must hold text"),
    ],
)
def test_other_faults(old, new, message, example, edit):
    edit(example, old, new)
    assert any(message in found for _, found in faults(Job.from_file(example)))


def test_all_faults_come_at_once_in_line_order(example, edit):
    edit(example, "${output}", "${nothing}")
    edit(example, "GetWordCounts", "Missing")
    edit(example, '"each"', '"every"')
    assert [line for line, _ in faults(Job.from_file(example))] == [10, 43, 60]


def test_a_cycle_is_named_as_its_path(job_with):
    job = job_with()
    for name in "abc":
        job.stage(name, Input(f"to-{name}"), Output("to-" + {"a": "b", "b": "c", "c": "a"}[name]))
    for producer, consumer in "ab", "bc", "ca":
        job.connect(producer, consumer, f"to-{consumer}", ITEM)
    assert faults(job) == [(None, "the stages form a cycle: a -> b -> c -> a.")]


def test_faults_of_side_inputs_and_of_a_steps_own_check(job_with):
    job = job_with("""
    class Join(Processor):
        side = SideInput(Item, "-n")
        strict = Parameter(bool, False)
        def check(self):
            if self.strict:
                raise ValueError("too strict.")
        def process(self, item): pass
    """)
    job.stage("make", "mine.Numbers", Multi([Output("x")], [Output("side")]))
    job.stage("join", Input("x"), step("mine.Join", strict="TRUE"))
    for endpoint, count in ("x", 2), ("side", 3):
        job.connect(
            "make", "join", endpoint, ITEM, "+n", assignment="each", hash="+n", hash_count=count
        )
    assert [message for _, message in faults(job)] == [
        "Join takes Item by '-n', but is given Item by '+n'; put a Sorter before it.",
        "Join: too strict.",
        "the inputs of stage 'join' differ in instances: 2 for 'x', 3 for 'side'.",
    ]


def test_a_file_that_an_earlier_stage_writes_need_not_exist(job_with, tmp_path):
    job = job_with("""
    class Read(Processor):
        path = InputPath()
        def process(self, item): pass
    """)
    job.stage("make", "mine.Numbers", Multi([Output("x")], [step("TextWriter", filename="made")]))
    job.stage("read", Input("x"), step("mine.Read", path="made"))
    job.connect("make", "read", "x", ITEM)
    plan = verify(job)
    assert (plan.reads, plan.writes) == ([], [f"{tmp_path}/made"])


@pytest.mark.parametrize(
    "save",
    [
        lambda xml: xml.encode("utf-8-sig"),
        lambda xml: xml.encode("utf-16"),
        lambda xml: xml.replace("\n", "\r\n").encode(),
        lambda xml: xml.replace("<job>", '<job xmlns="urn:galago">').encode(),
        lambda xml: xml.replace(">+word<", ">\n  <![CDATA[+wo]]><!-- c -->rd\n<").encode(),
        lambda xml: xml.replace('"each"', '" EACH "').encode(),
        lambda xml: xml.replace('<output id="filenames"/>', '<split id="filenames"/>').encode(),
        lambda xml: xml.replace('<output id="filenames"/>', '<write id="filenames"/>').encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(save, example):
    clean = Job.from_file(example)
    example.write_bytes(save(example.read_text()))
    assert Job.from_file(example) == clean
    verify(Job.from_file(example))


def test_printing_keeps_text_as_text():
    job = Job(properties={"p": "${p} <&>"})
    job.stage("s", step("x.Y", word=["${p}", "$${p}", "$", '<a b="c">']), sort("x.T", "+a"))
    assert Job.from_xml(job.to_xml()) == job


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE job [<!ENTITY e SYSTEM "secret">]><job>&e;</job>', "entity definitions"),
        ("<job>" + "<multi><group>" * 5000, "not well-formed"),
        ("<configuration/>", "must be <job>"),
        (
            '<job><property name="0" value="ha"/>'
            + "".join(f'<property name="{n + 1}" value="${{{n}}}${{{n}}}"/>' for n in range(60))
            + "</job>",
            "expand to more than the limit",
        ),
        ("<job><stages>" + '<stage id="s"/>' * 100_000 + "</stages></job>", "5,000 elements"),
        ("<job>" + "<stagse/>" * 100_000 + "</job>", "only the first 100 faults"),
    ],
    ids=["entity", "nesting", "root", "doubling", "elements", "faults"],
)
def test_refused_outright(xml, message):
    with pytest.raises(ConfigurationError, match=message):
        Job.from_xml(xml)


def mutate(root, chance):
    elements = list(root.iter(etree.Element))
    one, other = chance.choice(elements[1:]), chance.choice(elements)
    words = [value for element in elements for value in element.attrib.values()]
    word = chance.choice(
        [*words, "", " ", "${", "${}", "+", "-1", "9" * 5000, ".", "é", "a..b", "²"]
    )
    match chance.randrange(6):
        case 0:
            one.getparent().remove(one)
        case 1:
            other.insert(chance.randint(0, len(other)), copy.deepcopy(one))
        case 2:
            one.tag = chance.choice([other.tag, "multi", "group", "dependencies", "split"])
        case 3 if one.attrib:
            one.set(chance.choice(one.keys()), word)
        case 4 if one.attrib:
            del one.attrib[chance.choice(one.keys())]
        case _:
            one.text = word


def test_fuzzed_jobs_are_accepted_or_refused_but_never_crash(example):
    chance, clean, accepted = random.Random(1), etree.parse(example).getroot(), 0
    for _ in range(600):
        root = copy.deepcopy(clean)
        for _ in range(chance.randint(1, 4)):
            mutate(root, chance)
        example.write_bytes(etree.tostring(root))
        with contextlib.suppress(ConfigurationError):
            job = Job.from_file(example)
            assert str(verify(job))
            assert Job.from_xml(job.to_xml()) == job
            accepted += 1
    assert 0 < accepted < 300
