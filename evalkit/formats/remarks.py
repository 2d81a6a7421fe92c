"""What a model says before and after its answer, and the fence that it puts around it."""

import re

# Long patterns are compiled on use, since plain text needs none of them.
_SUBJECT = (
    r"\b(?:text|transcri\w+|markdown|html|latex|json|ocr|contents?|tables?|document|image|page"
    r"|extract\w+|results?|output|conver\w+)\b"
)
_ASSENT = (
    r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|got it|alright"
    r"|i(?:['’]d| would) be (?:happy|glad) to help|based on the (?:provided )?image)[,.!]+"
)
PREAMBLE = (
    rf"(?i)\s*+(?:(?:{_ASSENT}\s{{1,4}})?(?:"
    r"\*{0,2}(?:here(?:['’]s| is| are)|below (?:is|are)|the following is"
    r"|i(?:['’]ve| have|['’]ll| will| can)"
    r" (?:help|transcribe|extract|convert)\w*)\b"
    rf"(?=[^\n:]{{0,120}}{_SUBJECT})"
    r"(?:[^\n:]{0,200}+:(?:\*\*(?=\s))?|[^\n]{0,200}[.!](?=[ \t]*+\n))"
    r"|here you go:"
    r"|(?:the|this) (?:\w+ )?(?:text|image|page|document)\b[^\n:]{0,60}"
    r"\b(?:reads|says|contains|shows|is|follows)\b[^\n:]{0,60}+:"
    r"|\**(?:(?:extracted|transcribed|recogni[sz]ed) text|transcription"
    r"|ocr (?:result|output))\**:\**"
    r"|(?:以下是|好的[，,]|voici |hier ist |aquí (?:está|tienes) )[^\n:：]{0,80}+[:：]"
    rf")|{_ASSENT}(?=[ \t]*+\n\n))(?:\s*+---+(?=\n))?(?=\s*+\S)"
)
_FAREWELL = (
    r"(?i)\n(?:---+\s{1,4})?(?:(?:i )?hope this helps[.!]\s{1,4})?[*_(]{0,2}"
    r"(?:(?:please )?let me know"
    r"|i hope (?:this|that)|hope (?:this|that)"
    r" helps|feel free to|would you like|do you want me|is there anything else"
    r"|if you(?:['’]d| would)? (?:need|like|want|have)\b[^\n]{0,150}"
    r"(?:let me know|feel free|(?:just|please) ask)"
    r"|note:[^\n]{0,150}\b(?:the image|i have|i['’]ve|transcri\w+|illegible)|如果?您?你?还?需要)"
    r"[^\n]{0,300}+\s*+\Z"
)
_THOUGHT = r"(?s)\s*+<think>.*?</think>"
_FENCE = re.compile(r"(?m)^[ \t]*+`{3,}+[ \t]*+([\w-]*+)[ \t]*+$")
_FRONT_MATTER = r"(?m)\s*+---[ \t]*+\n(?:[a-z_][\w-]*+:(?: .*+)?\n(?:[ -] .*+\n)*+)++---[ \t]*+$"
_MARKDOWN = ("markdown", "md")
_OF_PAGES = (*_MARKDOWN, "html", "latex", "json")
_OF_TEXT = ("", "text", "txt", "plaintext", "plain", "xml", "tex")
_LONGEST = 400
"""Characters of chat on either side. More than that is scored."""


def parted(source: str) -> tuple[list[str], str, list[str], str | None]:
    """Chat and fence, the answer, fence and chat; and the fence's language if there is one."""
    spaced = source.replace("\xa0", " ")
    start = thought.end() if (thought := re.match(_THOUGHT, spaced)) else 0
    start = opening.end() if (opening := re.compile(PREAMBLE).match(spaced, start)) else start
    closing = re.compile(_FAREWELL).search(spaced, max(start + 1, len(source) - _LONGEST))
    end = closing.start() if closing and source[start : closing.start()].strip() else len(source)
    fences = list(_FENCE.finditer(source, start, end))
    if fences and (language := fences[0][1].lower()) in (*_OF_PAGES, *_OF_TEXT):
        first, last = fences[0], fences[-1]
        stop, resume = last.span() if len(fences) % 2 == 0 else (end, end)
        if len(fences) == 1 and (page := source[first.end() : end].rstrip()).endswith("```"):
            resume = first.end() + len(page)  # It was closed on the page's last line.
            stop = resume - len("```") if page.count("```") == 1 else resume
        before, after = source[start : first.start()].strip(), source[resume:end].strip()
        # Words around a fence are chat only if the page is plainly within it.
        introduced = language in _MARKDOWN or (
            language in _OF_PAGES and "\n" not in before and before.endswith(":")
        )
        fits = max(len(before), len(after)) <= min(_LONGEST, stop - first.end())
        is_around = not (before or after) or (fits and (introduced or (start and not before)))
        if is_around and (len(fences) < 3 or (language in _MARKDOWN and fences[1][1])):
            ahead = [source[: first.start()], first[0]]
            behind = [source[stop:resume], source[resume:]]
            return ahead, source[first.end() : stop], behind, language
    return [source[:start], ""], source[start:end], ["", source[end:]], None


def front_matter(source: str) -> str:
    return found[0] if (found := re.match(_FRONT_MATTER, source)) else ""
