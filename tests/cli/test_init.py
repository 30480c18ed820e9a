from pathlib import Path

import pytest

from confclass.experiment.config.document import Document
from confclass.experiment.planning.experiment import plan_experiment
from confclass.resources import CONFIGS
from tests.cli.commands import call, contents, write

pytestmark = pytest.mark.usefixtures("here")
ROWS = "".join(f"{'ab'[row % 2]},{row % 5},{row % 3}\n" for row in range(12))


def test_the_papers_configs_are_written_and_an_edited_one_is_kept():
    write("configs/pima.yaml", "mine")
    assert "Kept configs/pima.yaml" in call("init").stdout
    copied = {
        name: (CONFIGS / name).read_bytes() for name in ["balance.yaml", "kde-bagging.yaml", "published.csv"]
    }
    assert contents("configs") == copied | {"pima.yaml": b"mine"}


@pytest.mark.parametrize("target", ["no", "null", "1e3", "3", "007", "a: b #c", "größe", "true", "[x]"])
def test_a_starter_finds_its_data_and_spells_out_the_recommended_setting(target):
    write("my data/it's #1.csv", f"{target},x,y\n{ROWS}")
    call("init", "--data", "my data/it's #1.csv", "--target", target, "--set", "header=true")
    document = Document.of("configs/it's #1.yaml")
    plan = plan_experiment(document)
    assert {"ensemble", "classifier", "confidence", "combiner"} < set(document.values)
    assert plan.parts[0].dataset.classes == ["a", "b"]
    assert [s.key for s in plan.settings] == [
        s.key for s in plan_experiment(Document({"dataset": "iris"})).settings
    ]


def test_a_starter_never_overwrites():
    write("data.csv", f"class,x,y\n{ROWS}")
    write("configs/data.yaml", "mine")
    assert "already there" in call("init", "--data", "data.csv", status=2).stderr
    assert Path("configs/data.yaml").read_text() == "mine"


def test_a_wrong_target_writes_nothing():
    write("data.csv", f"outcome,x,y\n{ROWS}")
    assert "'outcome'" in call("init", "--data", "data.csv", "--target", "outcom", status=2).stderr
    assert "--data" in call("init", "--target", "outcome", status=2).stderr
    assert not Path("configs").exists()


def test_a_bundled_name_serves_as_data():
    call("init", "--data", "iris")
    assert "150 rows" in call("run", "configs/iris.yaml", "--dry-run").stdout
