"""Escapes an entry's text so that a Markdown page shows it and runs none of it, and reads it back.

Headings, lists, quotes and simple `code` keep their look. Whatever could load, link, run or hide
something, in CommonMark, Obsidian, Dataview or Templater, gets a backslash.
"""

import regex

# Templater also runs the commands that it finds in the rendered text, so an invisible character parts them.
_JOINER = "&NoBreak;"
_ACTIVE = regex.compile(
    r"""
      (?<![`\\]) `[\w./-][\w ./-]*` (?!`) (*SKIP)(*FAIL)  # Code that cannot be a query stays code.
    | [`<\[\]$]                                 # code and queries, HTML, links and embeds, formulas
    | \\ (?=[!-/:-@\[-`{-~\n])                  # a backslash that would escape something
    | & (?=\#?\w+;)                             # entities
    | (?<![^\W_]|/) \# (?=\#{0,6}+\S)           # tags
    | % (?=%) | (?<=[%<]) %                     # comments, Templater
    | (?<=:) :                                  # Dataview's fields
    | ~ (?=~) | (?<=~) ~                        # code blocks, strikethrough
    | = (?<=^[ \t>*+\d.)-]*=) | = (?==\S)       # a query in an indented block, highlights
    | (?<!\S) \^ (?=\w)                         # block ids
    | \* (?=[^ \n]) | (?<=[^ \n]) \*            # emphasis, which would swallow the signs
    | (?<![^\W_]) _ | _ (?![^\W_])
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_ESCAPED = regex.compile(rf"\\(<){_JOINER}|\\([`<\[\]$\\&#%:~=^*_])")


def escape(text: str) -> str:
    """Return Markdown that shows the text."""
    return _ACTIVE.sub(r"\\\g<0>", text).replace(r"\<\%", rf"\<{_JOINER}\%")


def unescape(markdown: str) -> str:
    """Return the text that was escaped. A backslash that `escape` cannot have added stays."""
    return _ESCAPED.sub(lambda found: found[1] or found[2], markdown)
