import hmac
import json
import shlex
import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from publishing import deploy as deployment
from publishing.article import Article
from publishing.deploy import deploy
from publishing.errors import DeployError
from publishing.models import Publication
from publishing.posts import save_post, write_posts
from tests.support.loopback import Loopback, Response
from tests.support.needs import missing

pytestmark = pytest.mark.django_db


def written(site, slug="rain", title="Rain", body="Wet."):
    post = save_post(Article(title=title, slug=slug, body=body), site, key=slug)
    write_posts([post], site)
    return [post]


def withdrawn(site, slug):
    Publication.objects.filter(slug=slug).update(status="withdrawing")
    write_posts(posts := [Publication.objects.get(slug=slug)], site)
    return posts


def python(script, *arguments):
    return shlex.join([sys.executable, "-c", script, *arguments])


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def remote(tmp_path, monkeypatch):
    if not shutil.which("git"):
        missing("Needs git.")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "no-config"))
    git(tmp_path, "init", "--bare", "-b", "main", "remote")
    return tmp_path / "remote"


@pytest.fixture
def clone(site, remote, tmp_path):
    def clone(name, folder=""):
        git(tmp_path, "clone", remote, name)
        git(tmp_path / name, "symbolic-ref", "HEAD", "refs/heads/main")
        return replace(site, root=tmp_path / name / folder, deploy_git=True)

    return clone


def test_git_commits_only_our_files_and_only_once(clone, remote):
    site = clone("ours")
    (site.root / "staged").write_text("private")
    git(site.root, "add", "staged")
    posts = written(site)

    deploy(posts, site)
    deploy(posts, site)

    assert git(remote, "log", "--format=%s") == "Publish rain"
    files = git(remote, "ls-tree", "-r", "--name-only", "main").split()
    assert files == [
        "content/blog/en/posts.json",
        *(f"content/research/notes/rain.{end}" for end in ("mdx", "record.json")),
    ]
    assert git(site.root, "status", "--short") == "A  staged"


def test_a_failed_push_can_be_repeated(clone, remote):
    site = clone("ours")
    posts = written(site)
    away = remote.rename(remote.with_name("away"))
    with pytest.raises(DeployError, match="git push failed"):
        deploy(posts, site)

    away.rename(remote)
    deploy(posts, site)
    assert git(remote, "log", "--format=%s") == "Publish rain"


@pytest.mark.parametrize("folder", ["", "apps/blog"])
def test_posts_added_on_both_sides_are_merged(clone, remote, folder):
    site = clone("ours", folder)
    deploy(written(site, "first"), site)
    other = clone("theirs", folder)
    deploy(written(other, "theirs"), other)
    (site.root / "staged").write_text("private")
    git(site.root, "add", "staged")

    deploy(written(site, "ours"), site)

    assert [entry["slug"] for entry in json.loads(site.index_file.read_text())] == ["ours", "theirs", "first"]
    assert git(remote, "rev-parse", "main") == git(site.root, "rev-parse", "HEAD")
    assert git(site.root, "status", "--short") == "A  staged"
    assert len(git(site.root, "worktree", "list").splitlines()) == 1


def test_separate_clones_converge_on_the_database(clone, remote):
    one = clone("one")
    deploy(written(one, "first"), one)
    two = clone("two")

    deploy(written(one, "rain"), one)
    deploy(written(two, "rain", body="Corrected on a clone that never had it."), two)
    deploy(written(one, "brief"), one)
    deploy(withdrawn(two, "brief"), two)
    late = written(one, "first", body="Changed, but pushed after its withdrawal.")
    deploy(withdrawn(two, "first"), two)
    deploy(late, one)
    deploy(written(two, "last"), two)

    fresh = clone("fresh")
    posts = Publication.objects.standing()
    assert [(entry["slug"], entry["revision"]) for entry in json.loads(fresh.index_file.read_text())] == [
        (post.slug, post.revision) for post in posts
    ]
    assert {file.read_text() for file in fresh.posts_folder.glob("*.mdx")} == {post.mdx for post in posts}
    assert len(list(fresh.posts_folder.iterdir())) == 4
    assert git(one.root, "status", "--short") == git(two.root, "status", "--short") == ""


def test_a_command_runs_again_if_another_machine_published_meanwhile(site, tmp_path, monkeypatch):
    deployed = []

    def command(posts, site):
        deployed.append(len(json.loads(site.index_file.read_text())))
        written(replace(site, root=tmp_path / "elsewhere"), "theirs")

    monkeypatch.setattr(deployment, "_run_command", command)
    deploy(written(site), replace(site, deploy_command="upload"))
    assert deployed == [1, 2]


def test_a_real_conflict_leaves_the_checkout_clean(clone):
    site = clone("ours")
    deploy(written(site, "first"), site)
    other = clone("theirs")
    other.post_file("rain").write_text("Written by hand.")
    git(other.root, "add", ".")
    git(other.root, "commit", "-m", "Add a post")
    git(other.root, "push", "origin", "main")
    [post] = written(site)

    with pytest.raises(DeployError, match="Run git pull"):
        deploy([post], site)
    assert git(site.root, "status", "--short") == ""
    assert site.post_file("rain").read_text() == post.mdx


def test_git_never_asks_for_a_password_or_shows_one(clone):
    site = clone("ours")
    with Loopback(lambda request: Response(status=401, headers={"www-authenticate": "Basic"})) as server:
        git(site.root, "remote", "set-url", "origin", server.url.replace("//", "//s3cr3t-token@"))
        with pytest.raises(DeployError, match="git push failed") as failure:
            deploy(written(site), site)
    assert "s3cr3t" not in str(failure.value)


def test_a_command_gets_the_post_but_no_shell_and_no_keys(site, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "TAVILY_API_KEY", "DATABASE_URL", "PENSIEVE_REVALIDATE_SECRET"):
        monkeypatch.setenv(name, "withheld")
    script = (
        "import json, os, sys; posts = json.load(open(os.environ['PENSIEVE_POSTS_FILE']));"
        "json.dump([sys.argv[1:], dict(os.environ), posts], open('seen', 'w'))"
    )
    site = replace(site, url="https://example.com/", deploy_command=python(script) + " $HOME ; *")

    deploy(written(site, title="$(date)"), site)

    arguments, env, posts = json.loads((site.root / "seen").read_text())
    assert arguments == ["$HOME", ";", "*"]
    assert (env["PENSIEVE_POST_TITLE"], env["PENSIEVE_POST_URL"]) == (
        "$(date)",
        "https://example.com/research/notes/rain",
    )
    assert [post["slug"] for post in posts] == ["rain"]
    assert "withheld" not in env.values()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("./no-such-script", "Cannot run ./no-such-script"),
        (python("import os; exit('refused ' + os.environ['HOST_TOKEN'])"), r"(?s)status 1.*refused \*\*\*"),
        (python("import sys; exit('refused ' + sys.argv[2])", "--token", "s3cr3t-2"), r"refused \*\*\*"),
    ],
)
def test_a_failed_command_says_why_without_credentials(site, monkeypatch, command, message):
    monkeypatch.setenv("HOST_TOKEN", "s3cr3t-1")
    with pytest.raises(DeployError, match=message) as failure:
        deploy(written(site), replace(site, deploy_command=command))
    assert "s3cr3t" not in str(failure.value)


def test_a_command_that_hangs_is_stopped(site, monkeypatch):
    monkeypatch.setattr(deployment, "COMMAND_SECONDS", 0.1)
    with pytest.raises(DeployError, match="did not finish"):
        deploy(written(site), replace(site, deploy_command=python("import time; time.sleep(600)")))


def with_webhook(site, server):
    return replace(site, revalidate_url=f"{server.url}/hook?token=s3cr3t", revalidate_secret="s3cr3t-key")


def test_the_webhook_is_signed(site):
    with Loopback(lambda request: Response()) as server:
        deploy(written(site), with_webhook(site, server))

    [request] = server.received
    signed = f"{request.headers['x-pensieve-timestamp']}.".encode() + request.body
    assert request.headers["x-pensieve-signature"] == "sha256=" + hmac.new(b"s3cr3t-key", signed, "sha256").hexdigest()
    assert request.json["paths"] == ["/research/notes/rain", "/research/notes"]


@pytest.mark.parametrize("status", [302, 401, 500])
def test_a_webhook_that_does_not_accept_is_a_failure(site, status):
    with (
        Loopback(lambda request: Response(status=status, headers={"location": "/login"})) as server,
        pytest.raises(DeployError, match=f"answered {status}"),
    ):
        deploy(written(site), with_webhook(site, server))
    assert len(server.received) == 1


def test_a_silent_webhook_is_given_up_on(site, monkeypatch):
    monkeypatch.setattr(deployment, "WEBHOOK_SECONDS", 0.1)
    release = threading.Event()
    with Loopback(lambda request: release.wait(30) and Response()) as server:
        with pytest.raises(DeployError, match="did not answer") as failure:
            deploy(written(site), with_webhook(site, server))
        release.set()
    assert "s3cr3t" not in str(failure.value)


def test_the_webhook_is_not_sent_when_the_files_did_not_arrive(site):
    with Loopback(lambda request: Response()) as server, pytest.raises(DeployError):
        deploy(written(site), replace(with_webhook(site, server), deploy_command=python("exit(1)")))
    assert not server.received
