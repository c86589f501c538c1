"""The types and steps of the word count in Galago's TupleFlow walk-through."""

from pathlib import Path
from typing import NamedTuple

from arcomem.storage import staged_file
from arcomem.tupleflow import InputPath, OutputPath, Processor, Source, StandardStep, tuple_type


@tuple_type("+filename")
class FileName(NamedTuple):
    filename: str


@tuple_type("+word", "+word -count", "+word +count")
class WordCount(NamedTuple):
    word: str
    count: int


class ReadFileNames(Source):
    output_type = FileName
    directory = InputPath()

    def run(self):
        for path in Path(self.directory).iterdir():
            yield FileName(str(path))


class TokenizeFile(StandardStep):
    input_type, output_type = FileName, list[str]

    def process(self, name):
        self.increment_counter("files")
        yield Path(name.filename).read_text(encoding="utf-8").split()


class GetWordCounts(StandardStep):
    input_type, output_type = list[str], WordCount

    def process(self, words):
        for word in words:
            yield WordCount(word, 1)


class ReduceCounts(StandardStep):
    input_type = output_type = WordCount
    input_order = output_order = "+word"

    def setup(self):
        self.word, self.total = None, 0

    def process(self, counted):
        if counted.word != self.word:
            yield from self.close()
            self.word, self.total = counted.word, 0
        self.total += counted.count

    def close(self):
        if self.word is not None:
            yield WordCount(self.word, self.total)


class WriteToFile(Processor):
    input_type = WordCount
    filename = OutputPath()

    def setup(self):
        path = self.enter(staged_file(self.filename))  # appears whole, or not at all
        self.file = self.enter(path.open("w", encoding="utf-8"))

    def process(self, counted):
        self.file.write(f"{counted.word}\t{counted.count}\n")
