"""The allow-list: what is plainly a word, an option, a number or a path."""

import re
from functools import lru_cache
from itertools import pairwise

_RUN = re.compile(r"[^\W_]+")
# Short options, a colour, a time.
_PLAIN_WHOLE = r"-[A-Za-z]{1,6}|#[0-9A-Fa-f]{6}|\d{4}-\d\d-\d\dT[\d:.+-]+Z?"
_SHORT_WORDS = re.compile(r"""(?:[A-Za-z][a-z]{0,5}+(?![^\W_])|[-_.,;:="'`()\[\]{}/]|[#*]++(?![^\W_]))++""")
_WITH_DIGITS = (
    r"\d{1,6}(?:[a-z]{1,3}\d?|[A-Z]{1,2}|[KMGT]iB?)"  # 30s, 512MB, 0rc1
    r"|[a-z]{1,4}\d{1,2}[a-z]|[A-Z]\d[A-Z]|[a-z]\d[a-z]{2,4}"  # k8s, E2E, s3cmd
    r"|[a-z]{2,5}2[a-z]{2,4}|(?:sha|md)\d+sum|(?:ed|x|curve)25519"  # dos2unix
)
_GROUPS = re.compile(r"(?<![\w/-])\w{4,5}(?:-\w{4}){3,}(?![\w/.-])|[A-Z]{5}(?:-[A-Z]{5}){3}")  # a licence key
_FIRST_WITHOUT_SPACES = "\u0e00"  # Thai, Chinese, Japanese and others put none between words
_LONGEST_WORD = 28
_LONGEST_NUMBER = 10
_MOST_WITH_DIGITS = 2  # runs in one word; licence keys are many short ones
_SHORTEST_HASH = 24
_MOST_ODD = 6  # characters of a name that may be anything

# The letters that commonly follow each letter in English and in code. Half of all random pairs are not among them.
_FOLLOWERS = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        """
        bcdfgiklmnprstuvwxyz abceijloprstuy acdehiklmorstuy abcdegilmnorstuvy abcdefghiklmnopqrstuvwxy aefilorstuy
        aeghilmnoprsu aeilmorstuy abcdefgklmnoprstvxz aeosu aeilnosuw abcdefgilmnopstuvy abcdeilmnopstuy
        abcdefghiklmnoprstuvy abcdefgiklmnoprstuvwx acdehilmoprstuy lu abcdefgiklmnoprstuvwy acdefhiklmnopqstuwy
        acdefhilmnoprstuwy abcdefgilmnoprstx aeio aehilnors aceipty aceilmnopst aeio
        """.split(),  # noqa: SIM905
        strict=True,
    )
)
# Names that take a number. Any other word with a number after it may be a password.
_NUMBERED = frozenset(
    """
    python cpython ipython sqlite oauth context route server client agent worker stage phase level world build
    shard cluster module project profile remote origin branch feature release version script plugin ubuntu debian
    fedora alpine centos bzip bunzip iperf apache macos windows mingw nginx redis mysql llama gemma psycopg urllib
    jinja group guard check model label
    """.split()  # noqa: SIM905
)


def is_short_words(text: str) -> bool:
    """The commonest kind of plain text: words that are too short to be judged, and harmless punctuation."""
    return _SHORT_WORDS.fullmatch(text) is not None and not _GROUPS.search(text)


def is_plain(word: str) -> bool:
    """Whether all that stands between a word's punctuation is made of words, numbers and versions."""
    if re.fullmatch(_PLAIN_WHOLE, word):
        return True
    if re.search(r"[^\W_](?:[!^]+|#(?![a-z]{3})|\$\$+|[*%][*%!#$]*(?=[a-z]))[^\W_]", word):
        return False
    if _GROUPS.search(word) or re.search(r"[A-Za-z]\$[a-z]", word):
        return False
    runs = _RUN.findall(word)
    with_digits = [run for run in runs if not run.isalpha() and not run.isdigit()]
    is_compound = len(runs) > len(with_digits) and not re.search(r"[!#^]", word)
    return len(with_digits) <= _MOST_WITH_DIGITS and all(_is_plain_run(run, is_compound) for run in runs)


def is_plain_name(name: str) -> bool:
    """The same for a part of a path or a host, where generated names such as `tmp4x9kq` and short hashes are usual."""
    return all(_is_plain_run(run, True) or _is_generated_name(run) for run in _RUN.findall(name))


def is_identifier(name: str) -> bool:
    """The same for a key or a model, where words and numbers mix more freely, as in `Qwen3-235B-A22B`."""
    if re.search(r"[\s!#=]|:.*@", name) or _GROUPS.search(name):
        return False
    odd = (run for run in _RUN.findall(name) if not _is_plain_run(run, True) and not _is_numbered_word(run))
    return sum(map(len, odd)) <= _MOST_ODD


def _is_numbered_word(run: str) -> bool:
    numbered = re.fullmatch(r"([A-Za-z]*)(?:\d+x)?\d{1,4}([A-Za-z]*)", run)
    return numbered is not None and all(map(_is_word, filter(None, numbered.groups())))


def _is_generated_name(run: str) -> bool:
    return len(run) < _SHORTEST_HASH and run == run.lower()


@lru_cache(maxsize=4096)
def _is_plain_run(run: str, is_compound: bool) -> bool:
    if run.isalpha():
        return _is_word(run)
    if run.isdigit():
        return len(run) <= _LONGEST_NUMBER
    if max(run) >= _FIRST_WITHOUT_SPACES:
        return all(_is_plain_run(part, True) for part in re.findall("[A-Za-z0-9]+", run))
    if run.lower() == "1password":
        return True
    if numbered := re.fullmatch(r"([A-Za-z]+)(\d{1,4})", run):  # utf8, sha256, python3
        stem, number = numbered.groups()
        is_short = len(stem) + len(number) <= 6 or (is_compound and len(number) <= 2)
        return stem.lower() in _NUMBERED or (is_short and _is_word(stem))
    return re.fullmatch(_WITH_DIGITS, run) is not None


def _is_word(letters: str) -> bool:
    if not letters.isascii() or re.fullmatch(r"[A-Z]{2,5}s|[A-Z][a-z][A-Z]|PyPI", letters):  # APIs, IaC
        return True
    if letters.islower() or letters.isupper():
        return _is_pronounceable(letters.lower())
    humps = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", letters)
    short = sum(len(hump) < 3 for hump in humps)
    is_camel_case = short <= 1 or 3 * short <= len(humps) or (len(letters) >= 3.5 * len(humps) and short == 2)
    return is_camel_case and len(letters) <= 2 * _LONGEST_WORD and _is_pronounceable(*map(str.lower, humps))


def _is_pronounceable(*parts: str) -> bool:
    pairs = [pair for part in parts for pair in pairwise(part)]
    rare = sum(second not in _FOLLOWERS[first] for first, second in pairs)
    is_too_rare = len(pairs) >= 6 and rare >= 3 and 4 * rare >= len(pairs)
    return not is_too_rare and all(len(part) <= _LONGEST_WORD for part in parts)
