"""Parses structured and explicit queries into expressions, without yet asking what they mean."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from arcomem.common.errors import UsageError
from arcomem.index.scorers import number_between

MAX_LENGTH = 1_000_000
MAX_DEPTH = 50
MAX_WEIGHT = 10**9

# Forms that have no operator of their own get one that can't be typed.
WORD, RESTRICTED, SMOOTHED = "<word>", "<restricted>", "<smoothed>"

_BLANK = re.compile(r"[\s,]*")
_NAME = re.compile(r"\w+")
_VALUE = re.compile(r"[^\s:=(){}<>]+")
_WORD = re.compile(r"""(?:[^\s(){}<>"#]|(?<=\w)#(?![\w:=.]+\())+""")
_FIELD = r"[A-Za-z][\w-]+"
_SUFFIXES = re.compile(rf"(?:\.{_FIELD}(?:,{_FIELD})*)+,?$")
_RESTRICTION = re.compile(rf"\.({_FIELD}(?:,{_FIELD})*)")
_SMOOTHING = re.compile(r"\.\(\s*([\w-]+)\s*\)")
_OPENING = re.compile(r"\s*\(")
_SYNONYM_BRACKETS = {"{": "}", "<": ">"}


class QueryError(UsageError):
    """A query that can't be run, with the place in it that is at fault."""

    def __init__(self, reason: str, query: str, offset: int) -> None:
        super().__init__(reason, query, offset)
        self.reason, self.query, self.offset = reason, query, offset

    def __str__(self) -> str:
        return f"Query error at {self.place}: {self.reason}\n{self.pointer}"

    @property
    def place(self) -> str:
        line = self.query.count("\n", 0, self.offset) + 1
        column = self.offset - self.query.rfind("\n", 0, self.offset)
        return f"line {line}, column {column}" if "\n" in self.query else f"column {column}"

    @property
    def pointer(self) -> str:
        """The query near the fault, and a caret under it."""
        start = max(0, self.offset - 50)
        excerpt = re.sub(r"\s", " ", self.query[start : self.offset + 40])
        return f"  {excerpt}\n  {' ' * (self.offset - start)}^"


@dataclass
class Expression:
    """`#operator:parameters(children)`. A parameter written without a key has the key ""."""

    operator: str
    query: str = field(repr=False)
    offset: int
    parameters: dict[str, str] = field(default_factory=dict)
    children: list["Expression"] = field(default_factory=list)

    def error(self, reason: str) -> QueryError:
        return QueryError(reason, self.query, self.offset)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Points any usage error at this expression."""
        try:
            yield
        except UsageError as error:
            raise self.error(str(error)) from None

    def weight(self, text: str) -> float:
        with self.blamed():
            return number_between("a weight", text, -MAX_WEIGHT, MAX_WEIGHT)


def check_length(query: str) -> None:
    if len(query) > MAX_LENGTH:
        raise QueryError(f"a query may have at most {MAX_LENGTH:,} characters.", query, MAX_LENGTH)


def parse(query: str) -> list[Expression]:
    """The query's top-level items."""
    check_length(query)
    return _Parser(query).items(depth=0)


def parse_setting(setting: str) -> Expression:
    """A scorer or model, written as an operator's name and parameters: `bm25:k=0.9`."""
    parser = _Parser(setting)
    expression = parser.head(start=0)
    if parser.offset < len(setting):
        raise parser.error("expected NAME or NAME:key=value.")
    return expression


class _Parser:
    """Recursive descent, a method for each form."""

    def __init__(self, query: str) -> None:
        self.query = query
        self.offset = 0

    def error(self, reason: str, offset: int | None = None) -> QueryError:
        return QueryError(reason, self.query, self.offset if offset is None else offset)

    def peek(self) -> str:
        return self.query[self.offset : self.offset + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.query, self.offset):
            self.offset = found.end()
        return found

    def skip(self, character: str) -> bool:
        found = self.peek() == character
        self.offset += found
        return found

    def items(self, depth: int, closer: str = "") -> list[Expression]:
        """Items up to `closer`, whose opening bracket has just been read."""
        opener = self.offset - 1
        items = []
        while self.take(_BLANK) and self.peek() != closer:
            if not self.peek():
                raise self.error(f"this '{self.query[opener]}' is never closed.", opener)
            items.append(self.item(depth + 1))
        self.offset += len(closer)
        return items

    def item(self, depth: int) -> Expression:
        self.check_depth(depth)
        start, first = self.offset, self.peek()
        if self.skip("#"):
            item = self.operator(start, depth)
        elif first in _SYNONYM_BRACKETS:
            self.offset += 1
            children = self.items(depth, _SYNONYM_BRACKETS[first])
            item = Expression("synonym", self.query, start, children=children)
        else:
            item = Expression(WORD, self.query, start, {"": self.word()})
        return self.with_fields(item, depth)

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(f"operators may nest at most {MAX_DEPTH} deep.")

    def operator(self, start: int, depth: int) -> Expression:
        expression = self.head(start)
        if self.peek() == "[":
            raise self.error("passage and extent retrieval are not supported.")
        if self.take(_OPENING):
            expression.children = self.items(depth, ")")
        elif expression.operator != "any":  # Indri writes #any:title without brackets
            raise self.error(f"expected '(' after #{expression.operator}.")
        return expression

    def head(self, start: int) -> Expression:
        if not (name := self.take(_NAME)):
            raise self.error("expected an operator's name.")
        expression = Expression(name[0].lower(), self.query, start)
        while self.skip(":"):
            key_offset, key, value = self.offset, "", self.value()
            if self.skip("="):
                key, value = value, self.value()
            if key in expression.parameters:
                raise self.error(f"'{key or value}' repeats a parameter.", key_offset)
            expression.parameters[key] = value
        return expression

    def value(self) -> str:
        if self.skip("@"):
            return self.quoted()
        if not (value := self.take(_VALUE)):
            raise self.error("expected a parameter.")
        return value[0]

    def quoted(self) -> str:
        """The text from the character at hand to its next occurrence."""
        start = self.offset + 1
        end = self.query.find(self.peek(), start)
        if end < 0:
            raise self.error("this quotation is never closed.")
        self.offset = end + 1
        return self.query[start:end]

    def word(self) -> str:
        following = self.query[self.offset + 1 : self.offset + 2]
        # An @ before a letter is part of a name, such as @alice, and not a quotation.
        if self.peek() == '"' or (following.strip() and not following.isalnum() and self.skip("@")):
            return self.quoted()
        if not (found := self.take(_WORD)):
            raise self.error(f"unexpected '{self.peek()}'.")
        word = found[0]
        if self.peek() == "(" and word.endswith(".") and word != ".":
            word = word[:-1]
        stem, dot, suffixes = word.partition(".")
        if stem and _SUFFIXES.match(dot + suffixes):
            word = stem
        self.offset = found.start() + len(word)
        return word

    def with_fields(self, item: Expression, depth: int) -> Expression:
        """Wrap an item in the `.field` and `.(field)` that follow it."""
        while fields := self.take(_RESTRICTION):
            for name in fields[1].split(","):
                self.check_depth(depth := depth + 1)
                item = Expression(RESTRICTED, self.query, fields.start(1), {"": name}, [item])
        if context := self.take(_SMOOTHING):
            item = Expression(SMOOTHED, self.query, context.start(1), {"": context[1]}, [item])
        return item
