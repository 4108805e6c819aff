import subprocess
import sys

from tests.support.model_server import ModelServer

CALLS = """
import sys
from pipeline.llm.client import ModelClient, ModelSettings
from pipeline.llm.messages import Request, UserTurn
client = ModelClient(ModelSettings(anthropic_api_key=sys.argv[1], anthropic_base_url=sys.argv[2]))
model = client.settings.models()["fast"]
request = Request(model=model, system="Answer.", turns=(UserTurn(text="Ready?"),), max_tokens=16)
print(client.send(request).text, client.send(request, lambda text: None).text, sys.get_lazy_imports())
print(sum(name.startswith("anthropic") for name in sys.modules))
"""


def test_calls_load_little_of_the_sdk_and_leave_other_imports_as_they_were():
    with ModelServer(lambda asked: "Yes") as server:
        command = [sys.executable, "-c", CALLS, server.key, server.url]
        said, modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()

    assert said == "Yes Yes normal"
    assert int(modules) < 2000  # Of nearly 4,000.
