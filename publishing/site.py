import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self

from publishing.errors import SiteError

LIVE = "live"
PREVIEW = "preview"


@dataclass(frozen=True)
class Site:
    """Where a blog's files are, and how they become public."""

    root: Path
    name: str = LIVE
    url: str = ""
    posts_dir: str = "content/research/notes"
    index_path: str = "content/blog/{language}/posts.json"
    language: str = "en"
    url_prefix: str = "/research/notes/"
    math: bool = False
    deploy_git: bool = False
    deploy_command: str = field(default="", repr=False)  # A command or an address may hold a token too.
    revalidate_url: str = field(default="", repr=False)
    revalidate_secret: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        _require_inside_the_site("PENSIEVE_POSTS_DIR", self._localised(self.posts_dir))
        _require_inside_the_site("PENSIEVE_INDEX_PATH", self._localised(self.index_path))
        if self.revalidate_url and not self.revalidate_url.lower().startswith(("http://", "https://")):
            raise SiteError("PENSIEVE_REVALIDATE_URL must begin with https:// or http://.")
        if self.revalidate_url and not self.revalidate_secret:
            raise SiteError("The revalidation webhook is signed. Set PENSIEVE_REVALIDATE_SECRET as well as its URL.")
        try:
            shlex.split(self.deploy_command)
        except ValueError as error:
            raise SiteError(f"PENSIEVE_DEPLOY_COMMAND cannot be read: {error}. Check its quotes.") from None

    @property
    def deploys(self) -> bool:
        return bool(self.deploy_git or self.deploy_command.strip() or self.revalidate_url)

    @property
    def posts_folder(self) -> Path:
        return self.root.absolute() / self._localised(self.posts_dir)

    @property
    def index_file(self) -> Path:
        return self.root.absolute() / self._localised(self.index_path)

    def undeployed(self) -> Self:
        return replace(self, deploy_git=False, deploy_command="", revalidate_url="", revalidate_secret="")

    def preview(self, root: Path) -> Self:
        return replace(self.undeployed(), root=root, name=PREVIEW, url="")

    def post_file(self, slug: str) -> Path:
        return self.posts_folder / f"{slug}.mdx"

    def record_file(self, slug: str) -> Path:
        return self.posts_folder / f"{slug}.record.json"

    def post_route(self, slug: str) -> str:
        """The post's address from the root of the site."""
        return str(PurePosixPath("/", self._localised(self.url_prefix).strip("/"), slug))

    def post_url(self, slug: str) -> str:
        return self.url.rstrip("/") + self.post_route(slug)

    def relative(self, file: Path) -> str:
        return file.relative_to(self.root.absolute()).as_posix()

    def _localised(self, path: str) -> str:
        return path.replace("{language}", self.language)


def _require_inside_the_site(setting: str, path: str) -> None:
    """The preview uses the same paths, so one that left the root could put an offline result on the live site."""
    if Path(path).is_absolute() or ".." in Path(path).parts:
        raise SiteError(f"{setting} must be a path inside the site's folder, not {path!r}.")
