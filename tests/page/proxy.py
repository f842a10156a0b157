"""A reverse proxy on loopback."""

import http.client
import http.server
import threading


class Proxy(http.server.ThreadingHTTPServer):
    """Puts the daemon under /routing/, and notes what is posted."""

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.daemon_port, self.posts = port, []
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Forwarder(http.server.BaseHTTPRequestHandler):
    def do_GET(self, body=None):
        if not self.path.startswith("/routing/"):
            return self.send_error(404)
        path = self.path.removeprefix("/routing")
        connection = http.client.HTTPConnection("127.0.0.1", self.server.daemon_port)
        connection.request(self.command, path, body, dict(self.headers))
        response = connection.getresponse()
        self.send_response_only(response.status)
        for header in response.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(response.read())
        connection.close()

    def do_POST(self):
        self.server.posts.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET(self.server.posts[-1])
