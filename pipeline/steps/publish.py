"""Writes a formatted post to the site, or an offline one to the preview folder, and deploys it."""

from django.conf import settings

from pipeline.flows.routing import Halt
from pipeline.models import Configuration, Event, Run
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, NeedsEditor, Outcome
from publishing.article import Article
from publishing.deploy import deploy
from publishing.errors import DeployError
from publishing.posts import mark_published, save_post, write_posts
from publishing.site import Site


def publish(assignment: Assignment) -> Outcome:
    site: Site = settings.PREVIEW_SITE if assignment.offline else settings.SITE
    if site.deploys and not assignment.stage.approved_by_id:
        _hold_for_an_editor(assignment)
    article = Article.model_validate_json(assignment.inputs[0].text).model_copy(update={"offline": assignment.offline})
    assignment.confirm_lease()
    post = in_transaction(save_post)(article, site, key=f"project:{assignment.project_id}")
    write_posts([post], site)

    def record() -> None:
        mark_published([post])
        Run.objects.filter(pk=assignment.stage.run_id).update(publication=post)
        Event.objects.create(run_id=assignment.stage.run_id, kind=Event.Kind.PUBLISHED, subject=post.path)

    try:
        assignment.report("Deploying")
        deploy([post], site)
    except DeployError as error:
        return Outcome(f"Wrote {post.path}, but could not deploy it. {error}", facts={"deployed": False})
    return Outcome(f"Wrote {post.path}", facts={"deployed": True}, published=True, save=record)


def _hold_for_an_editor(assignment: Assignment) -> None:
    if private := [source.snapshot.title for source in assignment.sources if not source.public]:
        raise NeedsEditor(
            Halt.APPROVAL,
            f"The post would be public at once, and it draws on documents not marked as public: {', '.join(private)}.",
        )
    if not in_transaction(Configuration.current)().publishing.unattended:
        raise NeedsEditor(Halt.APPROVAL, "The post would be public at once, and unattended publishing is off.")
