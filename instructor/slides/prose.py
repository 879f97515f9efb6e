"""Split Markdown text into sentences, and classify them."""

import re

MATH_OR_CODE = re.compile(r"\$[^$]+\$|`[^`]+`")
LINK = re.compile(r"\[([^\]]+)\]\([^)]+\)")
SENTENCE_END = re.compile(r"[.?!](\*\*|[)\"])?(?= [^a-z∎])")
# A sentence that starts with one of these words depends on the previous sentence.
BACK_REFERENCE = re.compile(
    r"\W*(This|That|These|Those|It|Its|They|Their|So|But|And|Then|Yet|Both|Such|Each of|All such"
    r"|The other|The last)\b"
)
DEFINED_TERM = re.compile(
    r"(^|\b(a|an|the|its|their|our|called|as|is|are|of|with) )\*", re.IGNORECASE
)
NOTEBOOK_REMARK = re.compile(
    r"\b(cells?|notebook|JupyterLab|[Uu]pload|[Ee]xercise|package|Run All|You need|Try it"
    r"|lesson 0|[Tt]he code|In code|[Bb]ars are|press)\b"
)


def split_sentences(paragraph: str) -> list[str]:
    """Split `paragraph` into sentences, but never inside mathematics, brackets or bold type."""
    text = " ".join(paragraph.split())
    masked = MATH_OR_CODE.sub(lambda match: "X" * len(match[0]), text)
    sentences = []
    start = 0
    for end in SENTENCE_END.finditer(masked):
        candidate = masked[start : end.end()]
        bracket_depth = len(re.findall(r"[(\[]", candidate)) - len(re.findall(r"[)\]]", candidate))
        if bracket_depth <= 0 and candidate.count("**") % 2 == 0:
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    return [*sentences, text[start:].strip()]


def split_items(markdown_list: str) -> list[str]:
    """Return the items of a Markdown list, each on one line."""
    return [" ".join(item.split()) for item in re.split(r"(?m)^(?:-|\d+\.) ", markdown_list)[1:]]


def count_words(*texts: str) -> int:
    """Return the number of rendered words in `texts`. A formula counts as one."""
    return len(MATH_OR_CODE.sub("X", LINK.sub(r"\1", " ".join(texts))).split())


def select_leading(sentences: list[str], max_words: int) -> list[str]:
    """Return the first sentence, and as many following ones as fit in `max_words`."""
    count = 1
    while count < len(sentences) and count_words(*sentences[: count + 1]) <= max_words:
        count += 1
    return sentences[:count]


def select_trailing(sentences: list[str], max_words: int) -> list[str]:
    """Return the last sentences that fit in `max_words`, without a leading back reference."""
    selected = select_leading(sentences[::-1], max_words)[::-1]
    while len(selected) > 1 and BACK_REFERENCE.match(selected[0]):
        selected.pop(0)
    return selected


def is_notebook_remark(sentence: str) -> bool:
    """Return whether `sentence` is parenthetical, or is about operating the notebook."""
    return sentence.startswith("(") or bool(NOTEBOOK_REMARK.search(sentence))


def is_conclusion(sentence: str) -> bool:
    """Return whether `sentence` has five or more consecutive words in bold."""
    return any(count_words(bold) >= 5 and bold[0] != "[" for bold in sentence.split("**")[1::2])


def is_definition(sentence: str) -> bool:
    """Return whether `sentence` introduces a term in bold or italics."""
    return bool(DEFINED_TERM.search(MATH_OR_CODE.sub("X", sentence)))


def has_prefix(sentence: str, prefix: str) -> bool:
    """Return whether `sentence` starts with `prefix`, ignoring case and punctuation."""
    normalized = (re.sub(r"[\W_]", "", LINK.sub(r"\1", text)) for text in (sentence, prefix))
    return next(normalized).lower().startswith(next(normalized).lower())
