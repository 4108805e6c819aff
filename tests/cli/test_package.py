import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_the_prompts_and_the_manual(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)

    [wheel] = tmp_path.glob("django_pensieve-*.whl")
    shipped = set(zipfile.ZipFile(wheel).namelist())
    data = [path for path in (ROOT / "pipeline").rglob("*") if path.suffix in (".md", ".yaml", ".json", ".at")]
    assert {path.relative_to(ROOT).as_posix() for path in data} <= shipped
    assert {f"pensieve/_docs/{page.name}" for page in (ROOT / "docs").glob("*.md")} <= shipped
    assert not any(name.startswith("tests/") for name in shipped)
