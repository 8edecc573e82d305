"""These run wherever there is a CUDA device."""

import numpy as np
import pytest
import torch

from core.nen.device import BatchLimit, choose_accelerator
from core.nen.encoder import Encoder
from core.nen.settings import Context, Pooling
from core.nen.vectors import MentionEncoder
from tests.support import SAMPLE, annotated

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def test_encoding_runs_on_the_gpu_in_mixed_precision_and_agrees_with_the_cpu(tiny_encoder):
    encoder, document = Encoder.load(tiny_encoder), annotated("[pain] today")
    with torch.no_grad():
        expected = encoder.model(
            **encoder.tokenizer("pain today", return_tensors="pt")
        ).last_hidden_state[0, 1]
    outputs = []
    encoder.model.encoder.layer[0].intermediate.dense.register_forward_hook(
        lambda _, __, out: outputs.append(out)
    )
    vectors = MentionEncoder(encoder, None).encode([document], Context.SENTENCE)
    assert outputs[0].is_cuda
    assert outputs[0].dtype in (torch.float16, torch.bfloat16)
    np.testing.assert_allclose(
        vectors.of([(document, document.mentions[0])], Pooling.FIRST)[0], expected, atol=0.1
    )


def test_a_real_lack_of_gpu_memory_halves_the_batch():
    device = choose_accelerator().device
    total = torch.cuda.get_device_properties(device).total_memory
    limit = BatchLimit(total * 4)
    size = limit.retrying(lambda: len(torch.empty(limit.most, dtype=torch.uint8, device=device)), 1)
    assert 0 < size < total


@pytest.mark.parametrize("more", [(), ("--fine-tune",)], ids=["frozen", "fine-tuned"])
def test_training_on_the_gpu_learns(sample, cli, tiny_encoder, tmp_path, more):
    chosen = ("--head", "one-to-one", "--learning-rate", 0.05, "--epochs", 20, *more)
    cli("train", "nen", "--corpus", "sample", "--encoder", tiny_encoder, "--activate", *chosen)
    cli("link", SAMPLE / "train.bioc.xml", "--corpus", "sample", "--out", tmp_path / "out.xml")
    assert (
        cli("evaluate", SAMPLE / "train.bioc.xml", tmp_path / "out.xml", "--json").json["accuracy"]
        > 0.6
    )
