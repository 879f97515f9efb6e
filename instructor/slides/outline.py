"""Select the content of each slide.

Figures, equations, lists, predictions and answers get slides, with a sentence or two from the
adjacent paragraphs. Of the other sentences, only definitions and conclusions are shown, on "idea"
slides. The speaker's notes contain all of the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import batched
from math import ceil

from facesr_lite.classroom import Diagram

from .lesson import Block, parse_markdown
from .prose import (
    BACK_REFERENCE,
    count_words,
    is_conclusion,
    is_definition,
    select_leading,
    split_items,
    split_sentences,
)
from .section import SHOW_PREFIX, Section, is_tagged

# Word limits that keep the text within a slide at the font sizes of deck.css.
MAX_HEADLINE_WORDS = 26
MAX_LEAD_IN_WORDS = 40
MAX_ITEM_WORDS = 22
MAX_ANSWER_WORDS = 36  # for each question
MAX_ANSWER_SLIDE_WORDS = 75  # on one slide, with their questions
MAX_IDEA_WORDS = 55
MAX_LIST_WORDS = 80
MAX_RESULT_LINE_LENGTH = 42  # characters; a longer printed line gets a smaller font
CREDIT = "facesr-lite. The ORL faces are from AT&T Laboratories Cambridge."
PREDICT_PROMPT = re.compile(r"\*\*Predict[^*]*\*\*")


@dataclass
class Slide:
    """One slide, with its text in Markdown. A `figure` that is too tall spans several pages."""

    kind: str
    headline: str = ""
    body: str = ""
    figure: Block | None = None
    section: str = ""
    notes: list[str] = field(default_factory=list)


def build_outline(blocks: list[Block]) -> list[Slide]:
    """Return the slides of a lesson whose `blocks` begin with a title and a question."""
    if (kinds := [block.kind for block in blocks[:2]]) != ["heading", "paragraph"]:
        raise ValueError(f"the lesson begins with {kinds}; expected a heading and a paragraph")
    title, question, *body = blocks
    lesson_title = title.text.lstrip("# ")
    slides = [Slide("title", lesson_title, f"{question.text}\n\n{CREDIT}")]
    for heading, section_blocks in split_sections(body, lesson_title):
        section = Section(section_blocks)
        indexed_slides = build_section_slides(section, heading, is_opening=heading == lesson_title)
        for _, slide in indexed_slides:
            slide.section = heading
        add_notes(section, indexed_slides or [(0, slides[-1])])
        slides += [slide for _, slide in indexed_slides]
    return slides


def split_sections(blocks: list[Block], heading: str) -> Iterator[tuple[str, list[Block]]]:
    """Yield each heading with its blocks. A subsection's heading gets its section's number."""
    section_blocks: list[Block] = []
    number = ""
    for block in blocks:
        if block.kind != "heading":
            section_blocks.append(block)
            continue
        yield heading, section_blocks
        section_blocks = []
        level, heading = block.text.split(" ", 1)
        if level == "##":
            number = "".join(re.findall(r"^\d+\. ", heading))
        else:
            heading = number + heading
    yield heading, section_blocks


def build_section_slides(
    section: Section, heading: str, *, is_opening: bool
) -> list[tuple[int, Slide]]:
    """Return (block index, slide) pairs. Earlier steps have priority for each sentence."""
    indices = range(len(section.blocks))
    outputs = [index for index in indices if section.get_kind(index) in ("figure", "printed")]
    headlines = {index: section.consume_tagged_headline(index) for index in outputs}
    indexed_slides = list(build_prediction_slides(section, heading, headlines))
    for index in sorted(set(indices) - {index for index, _ in indexed_slides}):
        if build_slides := SLIDE_BUILDERS.get(section.get_kind(index)):
            indexed_slides += [(index, slide) for slide in build_slides(section, index)]
    for index in outputs:
        block = section.blocks[index]
        is_first = is_opening and index == outputs[0]
        headline = headlines[index] or select_headline(section, index, is_first)
        if block.kind == "figure":
            indexed_slides.append((index, Slide("figure", headline, figure=block)))
        else:
            is_wide = max(map(len, block.text.splitlines())) > MAX_RESULT_LINE_LENGTH
            kind = "result wide" if is_wide else "result"
            indexed_slides.append((index, Slide(kind, headline, f"```\n{block.text}\n```")))
    for index in section.sentences:
        indexed_slides += [(index, slide) for slide in build_idea_slides(section, index)]
    indexed_slides.sort(key=lambda pair: (pair[0], pair[1].kind != "idea"))
    return list(merge_idea_slides(indexed_slides))


def merge_idea_slides(indexed_slides: list[tuple[int, Slide]]) -> Iterator[tuple[int, Slide]]:
    """Merge consecutive idea slides while they fit in MAX_IDEA_WORDS."""
    previous = None
    for index, slide in indexed_slides:
        if (
            previous
            and previous.kind == slide.kind == "idea"
            and count_words(previous.body, slide.body) <= MAX_IDEA_WORDS
        ):
            previous.body += f"\n\n{slide.body}"
        else:
            previous = slide
            yield index, slide


def add_notes(section: Section, indexed_slides: list[tuple[int, Slide]]) -> None:
    """Add each block to the notes of the slides that quote it, or else of the next slide."""
    for index, notes in enumerate(section.notes):
        owners = [
            slide
            for slide_index, slide in indexed_slides
            if slide_index == index or section.is_quoted(index, slide.headline + slide.body)
        ]
        later = [slide for slide_index, slide in indexed_slides if slide_index > index]
        for slide in owners or later[:1] or [indexed_slides[-1][1]]:
            slide.notes += notes


def build_prediction_slides(
    section: Section, heading: str, headlines: dict[int, str]
) -> Iterator[tuple[int, Slide]]:
    """Yield the question slides, which have no figure, and the answer slides."""
    questions: list[str] = []
    for index, block in enumerate(section.blocks):
        if block.kind == "paragraph" and PREDICT_PROMPT.search(block.text):
            sentences = section.get_unused(index)
            prompt_index = [bool(PREDICT_PROMPT.search(text)) for text in sentences].index(True)
            question = PREDICT_PROMPT.sub("", section.consume(sentences[prompt_index:])).strip()
            if section.get_kind(index + 1) != "list":
                questions = [question[:1].upper() + question[1:]]
                preceding = sentences[:prompt_index][-1:]
                context = section.consume(list(filter(is_definition, preceding)))
                yield index, Slide("predict", "Predict", f"{context}\n\n{questions[0]}")
                if section.get_kind(index + 2) == "answer" and not headlines.get(index + 1):
                    headlines[index + 1] = questions[0]
        elif block.kind == "list" and is_prediction_list(section, index, heading):
            questions = split_items(block.text)
            yield index, Slide("predict", "Predict", block.text)
        elif block.kind == "answer":
            yield from ((index, slide) for slide in build_answer_slides(questions, block.text))


def is_prediction_list(section: Section, index: int, heading: str) -> bool:
    """Return whether the list at `index` follows a prompt to predict."""
    if index == 0:
        return "Predict" in heading
    return bool(PREDICT_PROMPT.search(section.blocks[index - 1].text))


def truncate_text(text: str, max_words: int) -> str:
    """Return the first sentence of `text`, and as many more as fit in `max_words`."""
    return " ".join(select_leading(split_sentences(text), max_words))


def build_answer_slides(questions: list[str], fold: str) -> Iterator[Slide]:
    """Yield slides that repeat each of `questions` above the start of its answer in `fold`."""
    parts = list(parse_markdown(fold))
    if parts[0].kind == "list":
        answers = [truncate_text(item, MAX_ANSWER_WORDS) for item in split_items(parts[0].text)]
    else:  # two questions may be answered in one paragraph, or in two
        question_count = max(1, " ".join(questions).count("?"))
        texts = [part.text for part in parts[:question_count] if part.kind == "paragraph"]
        max_words = MAX_ANSWER_WORDS * min(question_count, 2) // len(texts)
        answers = ["\n\n".join(truncate_text(text, max_words) for text in texts)]
    if len(answers) != len(questions):
        questions = [" ".join(questions)]
        answers = ["\n\n".join(truncate_text(answer, 0) for answer in answers)]
    pairs = [
        f"### {question}\n\n{answer}\n" for question, answer in zip(questions, answers, strict=True)
    ]
    for part in join_in_chunks(pairs, ceil(count_words(*pairs) / MAX_ANSWER_SLIDE_WORDS)):
        yield Slide("answer", "Answer", part)


def build_equation_slides(section: Section, index: int) -> Iterator[Slide]:
    """Yield the equation at `index` between the sentences that introduce and explain it."""
    before = section.consume_lead_in(index, MAX_LEAD_IN_WORDS)
    following = section.get_unused(index + 1)
    is_short = count_words(*following) <= MAX_LEAD_IN_WORDS
    introduces_next = is_short and section.get_kind(index + 2) in SLIDE_BUILDERS
    continues_equation = bool(following) and following[0][0].islower()
    after = section.consume(following[:1]) if continues_equation or not introduces_next else ""
    yield Slide("equation", body=f"{before}\n\n{section.blocks[index].text}\n\n{after}")


def build_list_slides(section: Section, index: int) -> Iterator[Slide]:
    """Yield the list at `index` on as few slides as possible, with long items truncated."""
    text = section.blocks[index].text
    headline = section.consume_lead_in(index, 0)
    items = split_items(text)
    if count_words(*items) > MAX_LIST_WORDS and "?" not in text:
        items = [truncate_text(item, MAX_ITEM_WORDS) for item in items]
    markers = [f"{offset + 1}." if text[0].isdigit() else "-" for offset in range(len(items))]
    lines = [f"{marker} {item}" for marker, item in zip(markers, items, strict=True)]
    for part in join_in_chunks(lines, ceil(count_words(*items) / MAX_LIST_WORDS)):
        yield Slide("list", headline, part)


def build_table_slides(section: Section, index: int) -> Iterator[Slide]:
    """Yield the table at `index`, with its header repeated on each slide."""
    header, separator, *rows = section.blocks[index].text.splitlines()
    headline = section.consume_lead_in(index, 0)
    for part in join_in_chunks(rows, ceil(count_words(*rows) / MAX_LIST_WORDS)):
        yield Slide("table", headline, f"{header}\n{separator}\n{part}")


SLIDE_BUILDERS = {
    "equation": build_equation_slides,
    "list": build_list_slides,
    "table": build_table_slides,
}


def select_headline(section: Section, index: int, is_first: bool) -> str:
    """Return the headline for the output at `index`: usually the sentence that follows it."""
    if is_first and section.get_unused(index - 1):
        return section.consume_lead_in(index, MAX_HEADLINE_WORDS)
    if isinstance(section.blocks[index].output, Diagram) or section.get_kind(index + 1) == "answer":
        return ""
    after = section.get_unused(index + 1)
    if after and after[0] == split_sentences(section.blocks[index + 1].text)[0]:
        return section.consume(select_leading(after, MAX_HEADLINE_WORDS))
    if section.is_unused(index - 1):
        return section.consume(select_leading(section.get_unused(index - 1), MAX_HEADLINE_WORDS))
    printed = section.blocks[index].text
    return "" if "\n" in printed else printed


def build_idea_slides(section: Section, index: int) -> Iterator[Slide]:
    """Yield a paragraph's conclusions and, if its first sentence is unused, its definitions."""
    block, sentences = section.blocks[index], section.sentences[index]
    unused = section.get_unused(index)
    has_topic = bool(unused) and sentences[0] in unused  # the first sentence states the topic
    required = [
        text for text in unused if is_conclusion(text) or is_tagged(text, block, SHOW_PREFIX)
    ]
    definitions = list(filter(is_definition, unused)) if has_topic else []
    selected: set[str] = set()
    for sentence in required + definitions:
        offset = sentences.index(sentence)
        candidate = selected | {sentence}
        if BACK_REFERENCE.match(sentence) and offset and sentences[offset - 1] in unused:
            candidate.add(sentences[offset - 1])
        if count_words(*candidate) <= MAX_IDEA_WORDS:
            selected = candidate
        elif sentence in required:
            selected.add(sentence)
    if selected and has_topic and count_words(sentences[0], *selected) <= MAX_IDEA_WORDS:
        selected.add(sentences[0])
    if selected:
        lines = [section.consume([sentence]) for sentence in sentences if sentence in selected]
        yield Slide("idea", body="\n\n".join(lines))


def join_in_chunks(lines: list[str], chunk_count: int) -> list[str]:
    """Join `lines` into at most `chunk_count` strings of similar length."""
    return [
        "\n".join(chunk) for chunk in batched(lines, ceil(len(lines) / chunk_count), strict=False)
    ]
