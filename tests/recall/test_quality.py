import runpy
from pathlib import Path

HERE = Path(__file__).parent


def test_the_model_labelled_chats_are_recalled_and_off_topic_prompts_are_not():
    score = runpy.run_path(str(HERE.parents[1] / "benchmarks" / "recall_quality.py"))["score"]
    folder = HERE / "model-labelled"
    figures = score(folder, [600], None, [folder / "off-topic.txt"])
    assert figures["evidence recall at 600 tokens"] >= 90
    assert figures["nothing recalled for off-topic.txt"] >= 90
    assert figures["blocks over budget"] == 0
