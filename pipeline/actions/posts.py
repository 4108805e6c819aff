"""What people may do to a post that is out. Each change is saved first, so a failed deployment can be repeated."""

from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from memory.provenance import flag
from pipeline.actions.editing import edit_artifact
from pipeline.actions.permissions import require_permission
from pipeline.actions.runs import locked_run, require_not_publishing, run_of_post
from pipeline.actions.typed import require_words, storable, typed
from pipeline.engine.announcements import announce
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.models import Event
from pipeline.steps.posts.record import after_an_edit
from pipeline.steps.posts.releasing import record_release, release, save_version, settle
from publishing.article import LONGEST, Article
from publishing.markdown import split_title
from publishing.models import Publication
from publishing.site import LIVE

CHANGE = "publishing.change_publication"


@dataclass(frozen=True)
class Correction:
    """What is None stays as it is."""

    note: str = ""  # To readers. A typo needs none.
    body: str | None = None
    title: str | None = None
    description: str | None = None
    replaces: str = ""  # The revision that the editor was looking at.


def withdraw_post(slug: str, *, by: User, reason: str) -> Publication:
    """Take a post off the site. Its versions and its slug are kept, so it can be published again."""
    require_permission(by, CHANGE)
    reason = require_words(reason, "a reason for the withdrawal")
    with transaction.atomic():
        post = _locked_post(slug)
        if post.status == Publication.Status.WITHDRAWN:
            raise InvalidTransition(f"The post '{slug}' is already withdrawn.")
        if not post.is_withdrawn:
            post.status = Publication.Status.WITHDRAWING
            post.save(update_fields=["status"])
            flag(post.key, f"The post “{post.title}” was withdrawn: {reason}")
            _log(Event.Kind.WITHDRAWN, post, by, reason)
    return _put_out(post)


def republish_post(slug: str, *, by: User, reason: str) -> Publication:
    """Put a withdrawn post back as it was."""
    require_permission(by, CHANGE)
    reason = require_words(reason, "a reason for publishing it again")
    with transaction.atomic():
        post = _locked_post(slug)
        if not post.is_withdrawn:
            raise InvalidTransition(f"The post '{slug}' is not withdrawn.")
        post.status = Publication.Status.SAVED
        post.save(update_fields=["status"])
        _log(Event.Kind.PUBLISHED, post, by, reason)
    return _put_out(post)


def correct_post(slug: str, correction: Correction, *, by: User) -> Publication:
    """Publish a new version without any model. Claims that changed are no longer shown as checked."""
    require_permission(by, CHANGE)
    with transaction.atomic():
        post = _locked_post(slug)
        if post.is_withdrawn or not post.released:
            raise InvalidTransition(f"The post '{slug}' is not on the site. Publish it before you correct it.")
        if correction.replaces not in ("", post.revision):
            raise InvalidTransition("The post has changed since you opened it. Open it anew, and carry your text over.")
        article = _corrected(post.as_article(), correction)
        if article == post.as_article():
            raise BadInput("Nothing has changed. Change the text, or write a note to readers.")
        _carry_to_the_draft(post, article, by)
        post = save_version(article, settings.SITE, key=post.key)
        _log(Event.Kind.PUBLISHED, post, by, article.correction or "Mended without a note to readers.")
    return _put_out(post)


def deploy_post(slug: str, *, by: User) -> Publication:
    """Repeat the writing and deployment of a change that did not get through."""
    require_permission(by, CHANGE)
    post = find_post(slug)
    if not post.released and not post.is_withdrawn:
        raise InvalidTransition(f"The post '{slug}' has never been on the site. Resume its run, or publish it again.")
    return _put_out(post)


def export_site(*, by: User, deploying: bool = False) -> list[Publication]:
    """Write every post's files anew from the database, and remove those of withdrawn posts."""
    require_permission(by, "pipeline.override_run")
    posts = list(Publication.objects.filter(site=LIVE, released=True).order_by("pk"))
    release(posts, settings.SITE if deploying else settings.SITE.undeployed())
    if deploying or not settings.SITE.deploys:
        record_release(posts)
    for post in posts:
        post.path = str(settings.SITE.post_file(post.slug))
    Publication.objects.bulk_update(posts, ["path"], batch_size=100)
    return [post for post in posts if not post.is_withdrawn]


def find_post(slug: str) -> Publication:
    if post := Publication.objects.filter(site=LIVE, slug=storable(slug)).first():
        return post
    raise NotFound(f"There is no post '{slug}'. `pensieve posts` lists their slugs.")


def _locked_post(slug: str) -> Publication:
    """Its run is locked first, as a driver does it, or the two could wait for each other."""
    post = find_post(slug)
    if run := run_of_post(post.pk):
        locked_run(run.pk)
    return Publication.objects.select_for_update().get(pk=post.pk)


def _corrected(article: Article, correction: Correction) -> Article:
    given = {"body": correction.body, "title": correction.title, "description": correction.description}
    texts = {name: typed(text, f"a post's {name}", LONGEST[name]) for name, text in given.items() if text is not None}
    changes: dict[str, object] = {
        name: text for name, text in texts.items() if text != storable(getattr(article, name)).strip()
    }
    if "body" in changes:
        if not texts["body"]:
            raise BadInput("The post would be empty. Withdraw it instead.")
        body = f"\n{texts['body']}\n"
        record = article.record and after_an_edit(article.record, article.body, body)
        changes |= {"body": body, "record": record, "checked": False}
    return article.model_copy(
        update={**changes, "correction": typed(correction.note, "a note to readers", LONGEST["correction"])}
    )


def _carry_to_the_draft(post: Publication, article: Article, by: User) -> None:
    """Or else the project's next publication would bring the fault back."""
    run = run_of_post(post.pk)
    if not run:
        return
    require_not_publishing(run)
    labels = {name: getattr(article, name) for name in ("title", "description")}
    run.project.post_details |= {name: text for name, text in labels.items() if text != getattr(post, name)}
    run.project.save(update_fields=["post_details"])
    draft = run.deliverable()
    if draft and article.body != post.markdown and split_title(draft.text)[1] == post.markdown:
        text = draft.text.removesuffix(post.markdown) + article.body
        edit_artifact(run.pk, draft.name, text, replaces=draft.version, by=by)


def _log(kind: Event.Kind, post: Publication, by: User, reason: str) -> None:
    announce(Event.objects.create(run=run_of_post(post.pk), kind=kind, actor=by, subject=post.path, reason=reason))


def _put_out(post: Publication) -> Publication:
    settle([post], settings.SITE)
    return post
