"""Pages that answer 200 but hold no article."""

import re

from pipeline.web.documents import Document

_WALL_TITLE = re.compile(
    r"(just a moment|attention required|access denied|access to this page has been denied|one moment, please"
    r"|pardon our interruption|are you a (robot|human)|robot check|security check|human verification|captcha"
    r"|client challenge|making sure you.re not a bot|checking your browser|403 forbidden)\W*($|\|)",
    re.IGNORECASE,
)
_WALL_LINE = re.compile(
    r"(check|verify)(ing)? (if )?(your browser|the site connection)|review the security of your connection"
    r"|(verify|verifying|confirm|prove) (that )?you( are|.re) (an? )?(human|not a (ro)?bot)|unusual traffic from your"
    r"|(enable|turn on) (javascript|js|cookies)|javascript is (disabled|required)|complete the (captcha|security check)"
    r"|incapsula incident|press (&|and) hold",
    re.IGNORECASE,
)
_PLACEHOLDER_TITLE = re.compile(r"((error )?404\W*)?((page )?not found|404|redirecting)\W*($|[|–—-] )", re.IGNORECASE)


def obstacle(document: Document) -> str | None:
    """What stands in the article's place. Only short pages are suspected: an article may be about such walls."""
    if document.kind not in ("html", "text") or len(document.text) > 2500:
        return None
    if _WALL_TITLE.match(document.title) or _says_little_else(document.text):
        return "a bot wall (the page only asks for a browser check or JavaScript)"
    if _PLACEHOLDER_TITLE.match(document.title):
        return f"a placeholder (the page only says “{document.title}”)"
    return None


def _says_little_else(text: str) -> bool:
    sentences = re.split(r"\n|(?<=[.!?]) ", text)
    others = [sentence for sentence in sentences if not _WALL_LINE.search(sentence)]
    return len(others) < len(sentences) and sum(map(len, others)) < 300
