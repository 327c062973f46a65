"""A few seconds of varied work for CPython, so that the samples spread over much of the interpreter."""

import ast
import collections
import fractions
import heapq
import io
import marshal
import sysconfig
import textwrap
import time
import tokenize
from pathlib import Path

CPU_SECONDS = 4


def digest(source: str) -> str:
    tree = ast.parse(source)
    code = marshal.loads(marshal.dumps(compile(tree, "module", "exec")))
    words = collections.Counter(
        word.string for word in tokenize.generate_tokens(io.StringIO(source).readline)
    )
    commonest = heapq.nlargest(50, words, key=words.__getitem__)
    share = sum(fractions.Fraction(words[word], words.total()) for word in commonest)
    return textwrap.fill(f"{code.co_names} {share} {sorted(words)} {ast.unparse(tree)[:2000]}")


if __name__ == "__main__":
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    turn = 0
    while time.process_time() < CPU_SECONDS:
        digest(modules[turn % len(modules)].read_text(encoding="utf-8"))
        turn += 1
