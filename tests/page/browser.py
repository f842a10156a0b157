"""Drives headless Chromium over WebDriver."""

import base64
import http.client
import json
import os
import re
import subprocess

from harness import PATIENCE

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER, TAB, CONTROL = "\ue007", "\ue004", "\ue009"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
PRESS, RELEASE = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))


class Browser:
    def __init__(self, downloads):
        self.driver = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
        )
        found = filter(
            None, (re.search(r"successfully on port (\d+)", s) for s in self.driver.stdout)
        )
        self.port, self.session = int(next(found)[1]), "/session"
        arguments = [
            "--headless",
            "--disable-gpu",
            "--hide-scrollbars",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        if os.geteuid() == 0:
            arguments.append("--no-sandbox")  # Chromium does not start as root otherwise
        options = {"args": arguments, "prefs": {"download.default_directory": str(downloads)}}
        wanted = {
            "goog:chromeOptions": options,
            "goog:loggingPrefs": {"browser": "ALL"},
            "timeouts": {"script": 1000 * PATIENCE},
        }
        try:
            self.session += "/" + self.call("", capabilities={"alwaysMatch": wanted})["sessionId"]
        except BaseException:
            self.end_driver()
            raise

    def end_driver(self):
        with self.driver:
            self.driver.terminate()

    def close(self):
        try:
            self.call("", method="DELETE")
        finally:
            self.end_driver()

    def call(self, path, method="POST", **body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=2 * PATIENCE)
        try:
            connection.request(method, self.session + path, json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        assert response.status == 200, value["message"]
        return value

    def devtools(self, command, **parameters):
        return self.call("/goog/cdp/execute", cmd=command, params=parameters)

    def emulate(self, width, height, scheme="light", scale=1):
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=scale,
            mobile=False,
        )
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)

    def run(self, script, *arguments):
        """The body of a function, which may return a promise."""
        return self.call("/execute/sync", script=script, args=arguments)

    def find(self, selector):
        return self.call("/element", using="css selector", value=selector)

    def on(self, selector, action, method="POST", **body):
        return self.call(f"/element/{self.find(selector)[ELEMENT]}/{action}", method, **body)

    def click(self, selector):
        self.on(selector, "click")

    def type(self, selector, text):
        self.on(selector, "value", text=text)

    def text(self, selector):
        """What the user can see of it."""
        return self.on(selector, "text", "GET")

    def press(self, *chords):
        """Each chord's keys go down together."""
        actions = [
            {"type": kind, "value": key}
            for chord in chords
            for kind in ("keyDown", "keyUp")
            for key in chord
        ]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def gesture(self, selector, kind, *pointers):
        """Each pointer's steps are PRESS, RELEASE, or an offset from the element's middle."""
        move = {"type": "pointerMove", "origin": self.find(selector), "duration": 0}
        sources = [
            {
                "type": "pointer",
                "id": f"{kind}{i}",
                "parameters": {"pointerType": kind},
                "actions": [
                    s if s in (PRESS, RELEASE) else move | {"x": s[0], "y": s[1]} for s in steps
                ],
            }
            for i, steps in enumerate(pointers)
        ]
        self.call("/actions", actions=sources)

    def hover(self, selector, x, y):
        self.gesture(selector, "mouse", [(x, y)])

    def tap(self, selector, x, y, kind):
        self.gesture(selector, kind, [(x, y), PRESS, RELEASE])

    def drag(self, selector, x, y):
        self.gesture(selector, "mouse", [(0, 0), PRESS, (x, y), RELEASE])

    def pinch(self, selector, before, after):
        fingers = ([(side * before, 0), PRESS, (side * after, 0), RELEASE] for side in (-1, 1))
        self.gesture(selector, "touch", *fingers)

    def drop(self, path):
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.devtools("Input.dispatchDragEvent", type=step, x=200, y=200, data=data)

    def take_log(self):
        return [entry["message"] for entry in self.call("/se/log", type="browser")]

    def screenshot(self):
        return base64.b64decode(self.call("/screenshot", "GET"))
