"""What HTML's tags do to the text in and around them. Any other begins or ends a block."""

_INLINE = (
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s "
    "samp small span strike strong sub sup time tt u var wbr"
)
INLINE_TAGS = frozenset(_INLINE.split())
HIDDEN_TAGS = ("script", "style", "template")
FALLBACK_TAGS = ("iframe", "noframes", "noembed")  # whose content only old browsers showed
LITERAL_TAGS = ("title", "textarea", "xmp")
PREFORMATTED_TAGS = ("pre", "listing")
