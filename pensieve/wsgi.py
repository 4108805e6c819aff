"""For a WSGI server other than the one in `pensieve serve`."""

from django.core.wsgi import get_wsgi_application
from django.db import connection

from pensieve.workspace import open_workspace

open_workspace()
connection.close()  # The server may fork.
application = get_wsgi_application()
