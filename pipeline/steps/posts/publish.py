"""Writes a formatted post to the site, or an offline one to the preview folder, and deploys it."""

from django.utils import timezone

from memory.provenance import project_origin
from pipeline.flows.routing import Halt
from pipeline.models import Artifact, Project, Run
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, NeedsEditor, Outcome
from pipeline.steps.posts.record import record_for
from pipeline.steps.posts.releasing import record_release, release, save_version, site_for
from publishing.article import Article
from publishing.errors import DeployError
from publishing.models import WITHDRAWN, Publication
from publishing.provisional import way_back
from publishing.site import Site


def publish(assignment: Assignment) -> Outcome:
    site = site_for(offline=assignment.offline)
    post = _saved_post(assignment, site)
    assignment.report("Writing and deploying")
    try:
        release([post], site)
    except DeployError as error:
        return Outcome(f"The files are written. {error}", facts={"deployed": False})

    def record() -> None:
        Run.objects.filter(pk=assignment.stage.run_id).update(publication=post, publisher=None, publish_at=None)
        record_release([post])
        project = Project.objects.get(pk=assignment.project_id)
        if project.post_details.pop("correction", ""):
            project.save(update_fields=["post_details"])

    return Outcome(f"Wrote {post.path}", facts={"deployed": True}, published=post.path, save=record)


@in_transaction
def _saved_post(assignment: Assignment, site: Site) -> Publication:
    run = Run.objects.select_for_update(no_key=True).get(pk=assignment.stage.run_id)
    assignment.confirm_lease()
    is_public_at_once = not assignment.offline and (site.deploys or assignment.config.blog.public)
    key = project_origin(assignment.project_id)
    if not (assignment.stage.approved_by_id or run.publisher_id):
        if Publication.objects.filter(site=site.name, key=key, status__in=WITHDRAWN).exists():
            raise NeedsEditor(Halt.APPROVAL, "This project's post was withdrawn. Approve to put it back on the site.")
        if is_public_at_once:
            _hold_for_an_editor(assignment)
    if run.publish_at and run.publish_at > timezone.now():
        time = timezone.localtime(run.publish_at)
        raise NeedsEditor(Halt.SCHEDULED, f"The post is ready, and will be published on {time:%Y-%m-%d at %H:%M %Z}.")
    formatted = assignment.inputs[0]
    assert formatted.stage
    draft = Artifact.objects.get(pk=formatted.stage.inputs["artifacts"][0])
    details = run.project.post_details | {"offline": assignment.offline, "record": record_for(run.pk, draft)}
    article = Article.model_validate(dict(Article.model_validate_json(formatted.text)) | details)
    replaced = way_back(site.name, key)
    post = save_version(article, site, key=key)
    Publication.objects.filter(pk=post.pk).update(replaced=replaced)
    return post


def _hold_for_an_editor(assignment: Assignment) -> None:
    if private := [source.snapshot.title for source in assignment.sources if not source.public]:
        raise NeedsEditor(
            Halt.APPROVAL,
            f"The post would be public at once, and it draws on documents not marked as public: {', '.join(private)}.",
        )
    if not assignment.config.publishing.unattended:
        raise NeedsEditor(Halt.APPROVAL, "The post would be public at once, and unattended publishing is off.")
