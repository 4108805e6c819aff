"""The real MDX compiler and React, under Node."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.needs import missing

FOLDER = Path(__file__).with_suffix("")
SITES = ("plain", "gfm", "math")  # No plugins; remark-gfm; remark-gfm and remark-math.


@dataclass
class Page:
    """`error` is set when the MDX does not compile or render, or holds an expression, an import or a strange tag."""

    html: str = ""
    header: dict = field(default_factory=dict)
    error: str = ""

    @property
    def text(self):
        spaced = re.sub(r"</?(?:br|p|li|td|th|h\d|pre)\b[^>]*>", " ", self.html)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())


def render(files, sites=SITES):
    """Each file of `{name: mdx}` on each site, as `{(name, site): Page}`. Node starts slowly, so pass them all."""
    if not shutil.which("node") or not (FOLDER / "node_modules").is_dir():
        missing("Needs Node, and `npm install --no-package-lock --prefix tests/support/mdx`.")
    keys = [(name, site) for name in files for site in sites]
    jobs = json.dumps([{"mdx": files[name], "site": site} for name, site in keys])
    node = subprocess.run(["node", FOLDER / "render.js"], input=jobs.encode(), capture_output=True, timeout=600)
    assert node.returncode == 0, node.stderr.decode()
    return {key: Page(**page) for key, page in zip(keys, json.loads(node.stdout), strict=True)}
