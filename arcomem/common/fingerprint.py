"""Short names for content, the same in every process and on every machine."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """A digest of JSON values; anything else among them counts as its `repr`."""
    canonical = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.blake2b(canonical.encode(), digest_size=12).hexdigest()
