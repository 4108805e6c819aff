from pensieve.settings import *  # noqa: F403
