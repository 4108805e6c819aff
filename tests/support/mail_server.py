"""Just enough SMTP, on 127.0.0.1, for Django's own backend to talk to."""

import email
import email.policy
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer


class _Session(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            verb = line[:4].upper().decode()
            self.server.commands.append(line.decode().strip())
            if verb == "DATA":
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(self.server.replies.get(verb, "250 ok").encode() + b"\r\n")
            if verb == "QUIT":
                return


class MailServer(ThreadingTCPServer):
    """A context manager. `replies` maps a verb to what it is answered with."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Session)
        self.port, self.commands, self.messages = self.server_address[1], [], []
        self.replies = {"EHLO": "250-hello\r\n250 AUTH PLAIN", "AUTH": "235 welcome", "QUIT": "221 bye"}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.shutdown()
        self.server_close()

    def serve(self, settings, **options):
        settings.MAIL_EDITORS = True
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": self.port, **options}}}
        settings.DEFAULT_FROM_EMAIL = "Pensieve <desk@example.com>"
