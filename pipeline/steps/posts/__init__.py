"""From a finished text to a post on the site, and what that post rests on."""
