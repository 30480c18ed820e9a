"""Which format a result folder has: the oldest whose readers would not misread it."""

from typing import Any

_NEW_SPLITS = ("time", "test_size")  # a reader of format 1 takes the wrong training sizes for its tests
_NEW_MEANINGS = ("meta_des",)  # in format 1, this names another method


def result_format(manifest: dict[str, Any]) -> int:
    config = manifest["config"]
    misread = [
        "decision" in config,  # a setting's key has one more column
        "aliases" in manifest,  # a label no longer says what a method is
        "failures" in manifest,  # scores are empty
        any(record["splits"]["kind"] in _NEW_SPLITS for record in manifest["datasets"]),
        any(combiner["method"] in _NEW_MEANINGS for combiner in config["combiner"]),
    ]
    return 2 if any(misread) else 1
