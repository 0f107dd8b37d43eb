import pytest
import torch

from cubind import cudnn


@pytest.fixture
def handle(context):
    torch.manual_seed(0)
    with cudnn.cudnnCreate() as created:
        yield created
