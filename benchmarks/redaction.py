"""Times redaction on a paste of 100 kB and one of 1 MB. Linear time gives a ratio near 10.

./run python benchmarks/redaction.py
"""

import time

from honcho_memory.helpers.intake.redaction import redact

PASTES = {
    "prose": "The user asked for the key figures, and we talked about the garden for an hour or two. ",
    "the word password": "password ",
    "cues among numbers": "password {} ",
    "cues with values": "password={}! ",
    "a log": "2026-03-02 09:15:00 INFO GET https://example.com/a?token=7 took 4111 ms, max_tokens=64\n",
    "one long word": "a",
    "digits": "4111 ",
    "key prefixes": "sk-",
    "token prefixes": "eyJaaaaaaaaa.",
    "unclosed key blocks": "-----BEGIN PRIVATE KEY-----",
    "unclosed addresses": "://a:",
    "assignments": "token=f(",
    "unclosed quotes": 'password="x',
    "private passages": "<private>{}</private> ",
}


def seconds(unit: str, size: int) -> float:
    text = "".join(unit.replace("{}", f"word{number}") for number in range(size // len(unit)))[:size]
    begun = time.perf_counter()
    redact(text, {"DB_PASSWORD": "an-invented-secret"}, [r"PT-\d+"])
    return time.perf_counter() - begun


if __name__ == "__main__":
    for name, unit in PASTES.items():
        small, large = seconds(unit, 100_000), seconds(unit, 1_000_000)
        print(f"{name:<20} 100 kB {small:.2f} s, 1 MB {large:.2f} s, ratio {large / small:.1f}", flush=True)
