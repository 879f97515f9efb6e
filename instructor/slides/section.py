"""The blocks under one heading, and which of their sentences the slides have used.

Cell tags override the selection. WORDS are a sentence's first words, joined by hyphens.
"""

from .lesson import Block
from .prose import has_prefix, is_notebook_remark, select_trailing, split_sentences

SHOW_PREFIX = "slide:"  # slide:WORDS on a Markdown cell puts that sentence on a slide
HIDE_PREFIX = "notes:"  # notes:WORDS on a Markdown cell keeps it in the notes
HEADLINE_PREFIX = "headline:"  # headline:WORDS on a code cell puts it above the cell's figure
NO_SLIDE_TAG = "no-slide"  # keeps a whole cell in the notes


class Section:
    """`blocks` are the blocks that may appear on slides. Each sentence is consumed at most once."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks: list[Block] = []
        self.notes: list[list[str]] = [[]]  # for each block: its text, and hidden blocks after it
        for block in blocks:
            if can_show(block):
                self.notes += [[]] if self.blocks else []
                self.blocks.append(block)
            if block.text:
                is_output = block.kind in ("printed", "figure")
                self.notes[-1].append(f"```\n{block.text}\n```" if is_output else block.text)
        self.sentences = {
            index: [
                sentence for sentence in split_sentences(block.text) if can_quote(sentence, block)
            ]
            for index, block in enumerate(self.blocks)
            if block.kind == "paragraph"
        }
        self.used: set[str] = set()

    def get_kind(self, index: int) -> str:
        """Return the kind of the block at `index`, or "" if `index` is out of range."""
        return self.blocks[index].kind if 0 <= index < len(self.blocks) else ""

    def get_unused(self, index: int) -> list[str]:
        """Return the sentences of the block at `index` that have not been consumed."""
        return [sentence for sentence in self.sentences.get(index, []) if sentence not in self.used]

    def is_unused(self, index: int) -> bool:
        """Return whether the block at `index` has quotable sentences, none of them consumed."""
        return bool(self.get_unused(index)) and self.get_unused(index) == self.sentences[index]

    def consume(self, sentences: list[str]) -> str:
        """Mark `sentences` as used, and return them joined."""
        self.used.update(sentences)
        return " ".join(sentences)

    def consume_lead_in(self, index: int, max_words: int) -> str:
        """Consume the last sentences of the paragraph before `index`, up to `max_words`."""
        return self.consume(select_trailing(self.get_unused(index - 1), max_words))

    def consume_tagged_headline(self, index: int) -> str:
        """Consume the sentences that the headline tags of the block at `index` match."""
        block, sentences = self.blocks[index], list_sentences(self.blocks)
        return self.consume([text for text in sentences if is_tagged(text, block, HEADLINE_PREFIX)])

    def is_quoted(self, index: int, text: str) -> bool:
        """Return whether `text` contains a consumed sentence of the block at `index`."""
        quoted = self.used.intersection(self.sentences.get(index, []))
        return any(sentence in text for sentence in quoted)


def list_sentences(blocks: list[Block]) -> list[str]:
    """Return every sentence of the paragraphs among `blocks`."""
    paragraphs = [block.text for block in blocks if block.kind == "paragraph"]
    return [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph)]


def can_show(block: Block) -> bool:
    """Return whether `block` may appear on a slide. Printed output must have 2 to 6 lines."""
    if block.kind == "printed" and not 2 <= len(block.text.splitlines()) <= 6:
        return False
    return block.kind != "aside" and NO_SLIDE_TAG not in block.tags


def can_quote(sentence: str, block: Block) -> bool:
    """Return whether `sentence` may appear on a slide."""
    is_excluded = is_notebook_remark(sentence) or is_tagged(sentence, block, HIDE_PREFIX)
    return is_tagged(sentence, block, SHOW_PREFIX) or not is_excluded


def is_tagged(sentence: str, block: Block, prefix: str) -> bool:
    """Return whether a tag of `block` that starts with `prefix` matches `sentence`."""
    tags = [tag.removeprefix(prefix) for tag in block.tags if tag.startswith(prefix)]
    return any(has_prefix(sentence, tag) for tag in tags)


def find_stale_tags(blocks: list[Block]) -> list[str]:
    """Return the tags that match no sentence, as happens when a lesson is reworded."""
    sentences, prefixes = list_sentences(blocks), (SHOW_PREFIX, HIDE_PREFIX, HEADLINE_PREFIX)
    tags = {tag for block in blocks for tag in block.tags if tag.startswith(prefixes)}
    return sorted(
        tag for tag in tags if not any(has_prefix(text, tag.split(":", 1)[1]) for text in sentences)
    )
