"""Seeds that are the same in every process and owe nothing to the order of the work."""

from hashlib import blake2b


def derive_seed(*parts: object) -> int:
    """A seed for one named use. It has 52 bits, which JSON and floats hold exactly."""
    digest = blake2b("\x1f".join(map(str, parts)).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big") >> 12
