"""Models, search and the site."""

from pathlib import Path

from pensieve.settings.core import WORKSPACE, environment
from pipeline.llm.settings import ModelSettings
from pipeline.web.search.settings import SearchSettings
from publishing.site import Site

MODELS = ModelSettings(
    anthropic_api_key=environment.anthropic_api_key,
    anthropic_base_url=environment.anthropic_base_url,
    openai_api_key=environment.openai_api_key,
    openai_base_url=environment.openai_base_url,
    fast=environment.pensieve_model_fast,
    default=environment.pensieve_model_default,
    strong=environment.pensieve_model_strong,
    max_calls=environment.pensieve_max_calls,
)
CONTACT = environment.pensieve_contact
FETCH_ALLOW = environment.pensieve_fetch_allow
SEARCH = SearchSettings(
    services=environment.pensieve_search or (("anthropic",) if environment.anthropic_api_key else ()),
    tavily_api_key=environment.tavily_api_key,
    brave_api_key=environment.brave_api_key,
    searxng_url=environment.searxng_url,
    search_api_key=environment.search_api_key,
    contact=CONTACT,
)
SITE = Site(
    root=Path(environment.pensieve_site_dir or WORKSPACE / "site").expanduser().absolute(),
    url=environment.pensieve_site_url,
    posts_dir=environment.pensieve_posts_dir,
    index_path=environment.pensieve_index_path,
    language=environment.pensieve_site_language,
    url_prefix=environment.pensieve_url_prefix,
    math=environment.pensieve_site_math,
    deploy_git=environment.pensieve_deploy_git,
    deploy_command=environment.pensieve_deploy_command,
    revalidate_url=environment.pensieve_revalidate_url,
    revalidate_secret=environment.pensieve_revalidate_secret,
)
PREVIEW_SITE = SITE.preview(WORKSPACE / "preview")
