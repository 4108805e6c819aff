from pathlib import Path

import pytest

from publishing.errors import SiteError
from publishing.site import Site


@pytest.mark.parametrize(
    ("settings", "variable"),
    [
        ({"revalidate_url": "https://example.com"}, "PENSIEVE_REVALIDATE_SECRET"),
        ({"revalidate_url": "example.com", "revalidate_secret": "s"}, "PENSIEVE_REVALIDATE_URL"),
        ({"deploy_command": "echo 'open"}, "PENSIEVE_DEPLOY_COMMAND"),
        ({"posts_dir": "../posts"}, "PENSIEVE_POSTS_DIR"),
        ({"index_path": "/posts.json"}, "PENSIEVE_INDEX_PATH"),
    ],
)
def test_a_bad_setting_is_named(settings, variable):
    with pytest.raises(SiteError, match=variable):
        Site(Path("site"), **settings)


def test_a_preview_has_the_same_paths_and_never_deploys():
    live = Site(Path("/a"), language="de", deploy_git=True, revalidate_url="https://a.test", revalidate_secret="hush")
    preview = live.preview(Path("/b"))
    assert live.deploys and "hush" not in repr(live)
    assert (preview.name, preview.deploys) == ("preview", False)
    assert preview.index_file == Path("/b/content/blog/de/posts.json")
