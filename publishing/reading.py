"""An article as the blog's templates need it, with each citation opening to its evidence."""

from dataclasses import dataclass, field
from functools import cached_property

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from markdown_it.tree import SyntaxTreeNode

from publishing.article import Article
from publishing.escaping import safe_url
from publishing.evidence import CitedClaims
from publishing.files import opening
from publishing.html import render
from publishing.html_inlines import Annotator
from publishing.record import Record


@dataclass
class ReadPost:
    article: Article
    math: bool = False
    remote_images: bool = False
    _cards: int = field(default=0, init=False)

    @cached_property
    def record(self) -> Record:
        return self.article.record or Record()

    @property
    def summary(self) -> str:
        return self.record.summary(checked=self.article.checked)

    @property
    def standfirst(self) -> str:
        """The description, unless it only repeats the opening that follows it."""
        description = self.article.description
        return "" if description == opening(self.article.body) else description

    @property
    def html(self) -> SafeString:
        return self._render(self._with_evidence)

    @property
    def plain_html(self) -> SafeString:
        return self._render(None)

    def _render(self, annotate: Annotator | None) -> SafeString:
        return render(
            self.article.body,
            self.article.references,
            math=self.math,
            remote_images=self.remote_images,
            references_heading=self.article.references_heading,
            anchors=True,
            annotate=annotate,
        )

    @cached_property
    def _cited(self) -> CitedClaims:
        return CitedClaims(self.record)

    def _with_evidence(self, citation: SyntaxTreeNode, source: str, number: int) -> str:
        if not (claims := self._cited.at(citation, source)):
            return ""
        self._cards += 1
        reference = self.article.references[source]
        card = {
            "id": f"evidence-{self._cards}",
            "number": number,
            "reference": reference,
            "url": safe_url(reference.url),
            "source": next((each for each in self.record.sources if each.id == source), None),
            "claims": [(claim, [each.text for each in claim.evidence if each.source == source]) for claim in claims],
        }
        return render_to_string("blog/evidence.html", card).strip()
