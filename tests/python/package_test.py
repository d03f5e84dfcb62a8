"""What pip makes of the project."""

import pathlib
import shutil
import sys

from support import Case

SOURCE = pathlib.Path(__file__).resolve().parents[2]


class Package(Case):
    def test_a_wheel_from_a_git_url_works_in_a_clean_environment(self):
        shutil.copytree(SOURCE, self.directory / "source", ignore=(
            shutil.ignore_patterns(".git", "build", "build-*", "tests")))
        self.execute(["sh", "-ec", """
            cd source; git init -q; git add .
            git -c user.name=test -c user.email= commit -qm test"""], 0)
        pip = sys.executable, "-m", "pip", "--no-cache-dir"
        self.execute([*pip, "wheel", "--no-index",
                      f"git+file://{self.directory}/source"], 0)
        shutil.rmtree(self.directory / "source")
        self.execute([sys.executable, "-m", "venv", "--without-pip", "a b"], 0)
        self.execute([*pip, "--python", "a b/bin/python", "install",
                      "--no-index", *self.directory.glob("*.whl")], 0)

        self.write("for _ in range(3): pass")
        for command in ["a b/bin/lineprof"], ["a b/bin/python", "-mlineprof"]:
            for words in ["run", "app.py"], ["-m", "app"]:
                self.program(*command, *words, PYTHONPATH="")
            report = self.program(*command, "report", "--all",
                                  "app.py.lineprof", "app.lineprof",
                                  PYTHONPATH="")
            self.assertRegex(report.stdout, r"\n +1 +8 .*range\(3\): pass")
