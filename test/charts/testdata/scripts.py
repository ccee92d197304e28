import configparser
import json
import subprocess
import sys
import tempfile
import types
import unittest
from pathlib import Path

import any_password
import counting
import destinations
import windlass_snippets

SAMPLE = """
import unittest

class Mixed(unittest.TestCase):
    def id(self): return super().id() + "[id-1,smoke]"
    def test_passes(self): pass
    def test_fails(self): self.fail()
    def test_raises(self): raise KeyError
    def test_skips(self): self.skipTest("no")
    def test_subtests(self):
        for n in 1, 2:
            with self.subTest(n): self.fail()
    @classmethod
    def tearDownClass(cls): raise KeyError

class NoSetUp(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise KeyError
    def test_a(self): pass
    def test_b(self): pass

class Skipped(NoSetUp):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest("no")
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Snippets(InFolder):
    def load(self, **files):
        for name, text in files.items():
            (self.folder / name.replace("_py", ".py")).write_text(text)
        settings = {"NAMES": []}
        windlass_snippets.load(str(self.folder), settings)
        return settings["NAMES"]

    def test_order(self):
        self.assertEqual(self.load(b_py="NAMES += ['b']", a_py="NAMES += ['a']", notes="not Python"), ["a", "b"])

    def test_a_fault_names_its_place_and_no_value(self):
        for text, want in {
            "\nKEY = 'hidden": "line 2: SyntaxError: unterminated string literal (detected at line 2)",
            "\n\nint('hidden')": "line 3: ValueError",
            "import missing": "line 1: ModuleNotFoundError: No module named 'missing'",
            "exit(0)": "line 1: SystemExit",
        }.items():
            with self.subTest(text), self.assertRaises(SystemExit) as raised:
                self.load(a_py=text)
            self.assertEqual(raised.exception.code, "spec.extraSettings: a.py, " + want)


class Counting(InFolder):
    def count(self, source, include=(), exclude=()):
        package = self._testMethodName
        (self.folder / package).mkdir()
        (self.folder / package / "__init__.py").touch()
        (self.folder / package / "test_it.py").write_text(source)
        sys.path.append(str(self.folder))
        report = counting.Report(self.folder / "report")
        for tests in counting.select([package], include, exclude):
            counting.run_class(tests, report)
        report.write()
        written = json.loads(report.path.read_text())
        return written["passed"], written["failed"], written["skipped"], [name.split(".", 2)[2] for name in written["failures"]]

    def test_each_test_counts_once(self):
        failures = ["Mixed.test_fails", "Mixed.test_raises", "Mixed.test_subtests", "Mixed.tearDownClass", "NoSetUp.test_a", "NoSetUp.test_b"]
        self.assertEqual(self.count(SAMPLE), (1, 6, 3, failures))

    def test_selection(self):
        self.assertEqual(self.count(SAMPLE, ["smoke", "Mixed.test_[ps]"], ["sub"]), (1, 1, 1, ["Mixed.tearDownClass"]))

    def test_a_module_that_does_not_load_is_not_passed_over(self):
        with self.assertRaises(ImportError):
            self.count("import missing", ["smoke"])

    def test_a_long_report_fits(self):
        report = counting.Report(self.folder / "report", failures=[f"{n}ü" * 30 for n in range(500)])
        report.write("cut")
        written = json.loads(report.path.read_text())
        self.assertTrue(3800 < report.path.stat().st_size <= 4096)
        self.assertEqual((written["failed"], written["failures"][0]), (500, report.failures[0]))


class AnyPassword(unittest.TestCase):
    def test_a_url_is_read_back_whether_or_not_it_was_escaped_for_the_parser(self):
        any_password.let_alembic_take_escapes()
        parser = configparser.ConfigParser()
        for given in "mysql://u:a%40@h", "mysql://u:a%%40@h":
            parser.set("DEFAULT", "sqlalchemy.url", given)
            self.assertEqual(parser.get("DEFAULT", "sqlalchemy.url"), "mysql://u:a%40@h")
        self.assertRaises(ValueError, parser.set, "DEFAULT", "other", "%")

    def test_only_a_password_in_hex_is_decoded(self):
        pymysql = sys.modules["pymysql"] = types.SimpleNamespace(Connect=dict)
        any_password.let_tooz_take_hex()
        self.assertEqual(pymysql.Connect(passwd="hex.2fc3a9"), {"passwd": "/é".encode()})
        self.assertEqual(pymysql.Connect(passwd="2f"), {"passwd": "2f"})


class TCPTimeouts(unittest.TestCase):
    def test_only_listed_ports_get_the_timeout(self):
        program = """
import tcp_timeouts, socket
server = socket.create_server(("127.0.0.1", 0))
print(socket.create_connection(server.getsockname()).getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT))
tcp_timeouts.PORTS.add(server.getsockname()[1])
print(socket.create_connection(server.getsockname()).getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT))
client = socket.socket()
print(client.connect_ex(server.getsockname()), client.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT))
"""
        self.assertEqual(subprocess.check_output([sys.executable, "-B", "-S", "-c", program], text=True), "0\n5000\n0 5000\n")


class Destinations(unittest.TestCase):
    def permitted(self, allowed=(), denied=()):
        rules = destinations.Destinations(
            destinations.networks(allowed), destinations.networks(denied), destinations.around(["10.244.1.7", "2a01:4f8:1:2::5"]))
        hosts = """9.9.9.9 2620:fe::fe 10.96.0.1 192.168.0.9 100.64.0.1 169.254.169.254 127.0.0.1 0.0.0.0 ::1 :: fd00::1 fe80::1%eth0
            ::ffff:10.96.0.1 ::ffff:127.0.0.1 64:ff9b::a60:1 2a01:4f8:1:9::1"""
        return [host for host in hosts.split() if rules.permit(host)]

    def test_only_public_addresses_outside_the_cluster_by_default(self):
        self.assertEqual(self.permitted(), ["9.9.9.9", "2620:fe::fe"])

    def test_denied_beats_allowed(self):
        self.assertEqual(self.permitted(["192.168.0.1/24", "9.9.9.9/32"], ["9.0.0.0/8"]), ["2620:fe::fe", "192.168.0.9"])

    def test_the_own_pod_is_never_allowed(self):
        self.assertFalse({"127.0.0.1", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1"} & set(self.permitted(["0.0.0.0/0", "::/0"])))


unittest.main(buffer=True)
