import numpy as np
import pytest
import torch
from torch.nn import functional

from cubind import cudnn
from cubind import driver as cu
from cubind.errors import UnavailableError
from tests.gpu.cudnn.support import FLOAT, assert_close, describe, exact, pair, random, space

STEPS, BATCH, WIDTH, HIDDEN = 5, 3, 4, 6


def on_device(values):
    return torch.tensor(values, dtype=torch.int32, device="cuda")


def steps_of(width):
    made, layout = (
        cudnn.cudnnCreateRNNDataDescriptor(),
        cudnn.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED,
    )
    cudnn.cudnnSetRNNDataDescriptor(made, FLOAT, layout, STEPS, width, [STEPS] * BATCH)
    return made


def test_an_lstm_agrees_with_pytorch_both_ways(handle):
    rnn, dropout = cudnn.cudnnCreateRNNDescriptor(), cudnn.cudnnCreateDropoutDescriptor()
    cudnn.cudnnSetDropoutDescriptor(dropout, handle, 0, None, 0, 0)
    cell = cudnn.CUDNN_LSTM, cudnn.CUDNN_RNN_DOUBLE_BIAS, cudnn.CUDNN_UNIDIRECTIONAL
    cell += cudnn.CUDNN_LINEAR_INPUT, FLOAT, FLOAT, cudnn.CUDNN_FMA_MATH, WIDTH, HIDDEN, HIDDEN, 1
    cudnn.cudnnSetRNNDescriptor_v8(rnn, cudnn.CUDNN_RNN_ALGO_STANDARD, *cell, dropout)
    assert cudnn.cudnnGetRNNDescriptor_v8(rnn)[1:-1] == (*cell, dropout)
    del dropout
    size = cudnn.cudnnGetRNNWeightSpaceSize(handle, rnn)
    weights, dweights = random(size // 4), torch.zeros(size // 4, device="cuda")

    def as_pytorchs(memory):
        """The input and the hidden matrices, then their biases."""
        parts = []
        for gate in range(8):
            described = [cudnn.cudnnCreateTensorDescriptor() for _ in range(2)]
            found = cudnn.cudnnGetRNNWeightParams(handle, rnn, 0, size, memory, gate, *described)
            parts.append(
                [np.empty(cudnn.cudnnGetTensorSizeInBytes(d) // 4, "f4") for d in described]
            )
            for values, pointer in zip(parts[-1], found, strict=True):
                assert values.nbytes <= pointer.nbytes <= size
                cu.cuMemcpyDtoH(values, pointer)
        halves = [half for side in zip(*parts, strict=True) for half in (side[:4], side[4:])]
        return [torch.tensor(np.concatenate(half)) for half in halves]

    reference = torch.nn.LSTM(WIDTH, HIDDEN).double()
    for parameter, values in zip(reference.parameters(), as_pytorchs(weights), strict=True):
        parameter.data = values.double().reshape(parameter.shape)
    x, dx, y, dy = (random(STEPS, BATCH, n) for n in (WIDTH, WIDTH, HIDDEN, HIDDEN))
    x_desc, y_desc, last = steps_of(WIDTH), steps_of(HIDDEN), random(1, BATCH, HIDDEN)
    training, lengths, h = cudnn.CUDNN_FWD_MODE_TRAINING, on_device([STEPS] * BATCH), describe(last)
    sizes = cudnn.cudnnGetRNNTempSpaceSizes(handle, rnn, training, x_desc)
    spaces = *space(sizes[0])[::-1], *space(sizes[1])[::-1]
    states, none = (h, None, last, h, None, None), (h, None, None, None)
    cudnn.cudnnRNNForward(
        handle, rnn, training, lengths, x_desc, x, y_desc, y, *states, size, weights, *spaces
    )
    cudnn.cudnnRNNBackwardData_v8(
        handle, rnn, lengths, y_desc, y, dy, x_desc, dx, *none, *none, size, weights, *spaces
    )
    adding = cudnn.CUDNN_WGRAD_MODE_ADD
    cudnn.cudnnRNNBackwardWeights_v8(
        handle, rnn, adding, lengths, x_desc, x, h, None, y_desc, y, size, dweights, *spaces
    )
    expected, (hidden, _) = reference(source := exact(x)[0])
    expected.backward(dy.double().cpu())
    for found, right in [(y, expected), (last, hidden), (dx, source.grad)]:
        assert_close(found, right)
    for parameter, values in zip(reference.parameters(), as_pytorchs(dweights), strict=True):
        assert_close(values, parameter.grad.ravel())
    with pytest.raises(ValueError, match=r"\(x\) has"):
        cudnn.cudnnRNNForward(
            handle,
            rnn,
            training,
            lengths,
            x_desc,
            x[1:],
            y_desc,
            y,
            *states,
            size,
            weights,
            *spaces,
        )


@pytest.mark.parametrize("labels_on_host", [True, False])
def test_the_ctc_loss_agrees_with_pytorch(handle, labels_on_host):
    scores, gradients, costs = random(STEPS, BATCH, WIDTH), random(STEPS, BATCH, WIDTH), random(3)
    labels = [1, 2, 3, 3, 1], [2, 1, 2], [STEPS] * BATCH
    how, algorithm = cudnn.cudnnCreateCTCLossDescriptor(), cudnn.CUDNN_CTC_LOSS_ALGO_DETERMINISTIC
    cudnn.cudnnSetCTCLossDescriptor_v9(
        how, FLOAT, cudnn.CUDNN_LOSS_NORMALIZATION_SOFTMAX, cudnn.CUDNN_CTC_ZERO_OOB_GRADIENTS, 2
    )
    d, outputs = describe(scores), (costs, *pair(gradients))
    if labels_on_host:
        given = [np.array(values, "i4") for values in labels]
        size = cudnn.cudnnGetCTCLossWorkspaceSize(handle, d, d, *given, algorithm, how)
        cudnn.cudnnCTCLoss(handle, d, scores, *given, *outputs, algorithm, how, *space(size))
        with pytest.raises(ValueError, match=r"\(labels\) has 16 bytes, but the call needs 20"):
            cudnn.cudnnGetCTCLossWorkspaceSize(
                handle, d, d, given[0][1:], *given[1:], algorithm, how
            )
    else:
        work = space(cudnn.cudnnGetCTCLossWorkspaceSize_v8(handle, algorithm, how, d, d))[::-1]
        given = map(on_device, labels)
        cudnn.cudnnCTCLoss_v8(handle, algorithm, how, d, scores, *given, *outputs, *work)
    (source,) = exact(scores)
    targets, target_lengths, lengths = map(torch.tensor, labels)
    expected = functional.ctc_loss(
        source.log_softmax(2), targets, lengths, target_lengths, reduction="none"
    )
    expected.sum().backward()
    assert_close(costs, expected)
    assert_close(gradients, source.grad)


def test_attention_agrees_with_pytorch_both_ways(handle):
    how, d = cudnn.cudnnCreateAttnDescriptor(), cudnn.cudnnCreateSeqDataDescriptor()
    sizes = *[WIDTH] * 3, *[0] * 4, STEPS, STEPS, BATCH, 1
    settings = 0, 1, 0.5, FLOAT, FLOAT, cudnn.CUDNN_DEFAULT_MATH, None, None, *sizes
    cudnn.cudnnSetAttnDescriptor(how, *settings)
    assert tuple(cudnn.cudnnGetAttnDescriptor(how)) == settings
    axes = [
        getattr(cudnn, f"CUDNN_SEQDATA_{name}_DIM") for name in ("BATCH", "BEAM", "TIME", "VECT")
    ]
    cudnn.cudnnSetSeqDataDescriptor(d, FLOAT, [STEPS, BATCH, 1, WIDTH], axes, [STEPS] * BATCH)
    q, k, v, out, dout, dq, dk, dv = (random(BATCH, STEPS, WIDTH) for _ in range(8))
    weights, work, reserve = map(space, cudnn.cudnnGetMultiHeadAttnBuffers(handle, how))
    spaces = *weights[::-1], *work[::-1], *reserve[::-1]
    lengths = on_device([STEPS] * BATCH)
    windows = np.zeros(STEPS, "i4"), np.arange(1, STEPS + 1, dtype="i4"), lengths, lengths
    cudnn.cudnnMultiHeadAttnForward(
        handle, how, -1, *windows, d, q, None, d, k, d, v, d, out, *spaces
    )
    cudnn.cudnnMultiHeadAttnBackwardData(
        handle, how, *windows, d, dout, d, dq, q, d, dk, k, d, dv, v, *spaces
    )
    sources = exact(q, k, v)
    expected = functional.scaled_dot_product_attention(*sources, is_causal=True, scale=0.5)
    expected.backward(dout.double().cpu())
    assert_close(out, expected)
    for found, source in zip((dq, dk, dv), sources, strict=True):
        assert_close(found, source.grad)
    cudnn.cudnnDestroyAttnDescriptor(how)


def test_a_causal_convolution_agrees_with_pytorch(handle):
    x, y, weight, bias = random(2, 8, 64), random(2, 8, 64), random(8, 4), random(8)
    try:
        cudnn.cudnnCausalConv1dForward(None, x, weight, bias, y, 2, 8, 64, 4, FLOAT, 0)
    except UnavailableError as error:
        pytest.skip(str(error))
    source, taps, offsets = exact(x, weight, bias)
    padded = functional.pad(source, (3, 0))
    assert_close(y, functional.conv1d(padded, taps[:, None], offsets, groups=8))
