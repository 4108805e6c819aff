from pipeline.steps.posts.releasing import settle, site_for
from publishing.models import Publication


def settle_post(post_id: int) -> None:
    """Bring the site into line with a post that was taken back, unless that is done or a run has saved it anew."""
    unsettled = (Publication.Status.SAVED, Publication.Status.WITHDRAWING)
    if post := Publication.objects.filter(pk=post_id, status__in=unsettled, replaced__isnull=True).first():
        settle([post], site_for(offline=post.offline))
