class PublishingError(Exception):
    """The message is for a person: it says what went wrong and what to do."""


class BadArticle(PublishingError):
    """The article cannot be published as it stands."""


class SiteError(PublishingError):
    """The site is set up wrongly, or its files cannot be written."""


class DeployError(PublishingError):
    """The files are written, but a step that makes them public failed. It is safe to deploy again."""
