"""Finds what a Markdown page would load, link, run or hide: by a CommonMark parser, and Obsidian's syntax."""

import re

from markdown_it import MarkdownIt

LIVE = [
    '<img src="https://example.com/a.png">',
    "<!-- hidden -->",
    "![a](https://example.com/a.png)",
    "[a]: https://example.com",
    "<https://example.com>",
    "![[Diary]]",
    "[[Diary]]",
    "```dataviewjs\ndv.pages()\n```",
    "~~~query\ntag:x\n~~~",
    "`= this.file`",
    "`$= dv.pages()`",
    "a\n\n    = this.file",
    "due:: today",
    "<% tp.file.title %>",
    "<%+ tp.file.title %>",
    "#urgent",
    "%%hidden%%",
    "$x$",
]
_HARMLESS = re.compile(
    r"(paragraph|heading|\w+_list|list_item|blockquote|table|t[hdr]|thead|tbody)_(open|close)"
    r"|inline|text|hr|(soft|hard)break|code_(inline|block)"
)
_OBSIDIAN = re.compile(r"\[\[|%%|::|\$|(?<!\S)#[^\s#]")
_PARSER = MarkdownIt().enable(["table", "strikethrough"])


def active_in(markdown):
    definitions = {}
    blocks = _PARSER.parse(markdown, definitions)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    return [
        *(token.type for token in tokens if not _HARMLESS.fullmatch(token.type)),
        *definitions.get("references", ()),
        *("Dataview" for token in tokens if token.tag == "code" and re.match(r"\s*\$?=", token.content)),
        *("Templater" for text in (markdown, *(token.content for token in tokens)) if "<%" in text),
        *_OBSIDIAN.findall(re.sub(r"\\[!-/:-@\[-`{-~]", "x", markdown)),
    ]
