"""Serves one repository on loopback, under any name: git_server.py FOLDER PORT

The client clones shallowly, which a plain file server cannot offer.
"""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class UploadPack(BaseHTTPRequestHandler):
    def answer(self, kind, preface, *flags):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        command = ["git", "upload-pack", "--stateless-rpc", *flags, sys.argv[1]]
        environment = {"PATH": os.environ["PATH"]}
        output = subprocess.run(command, input=request, env=environment, stdout=subprocess.PIPE).stdout
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
        self.end_headers()
        self.wfile.write(preface + output)

    def do_GET(self):
        self.answer("advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")

    def do_POST(self):
        self.answer("result", b"")


HTTPServer(("127.0.0.1", int(sys.argv[2])), UploadPack).serve_forever()
