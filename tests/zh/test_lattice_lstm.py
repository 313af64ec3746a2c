import torch

from crfkit_zh.network.lattice_lstm import LatticeLSTM


def one_direction(net, inputs, words):
    """The published equations, a character and a word at a time. `words` are (first, last, vector)."""
    size = net.hidden_size
    hiddens, cells = [torch.zeros(size)], [torch.zeros(size)]
    for position, x in enumerate(inputs):
        gates, link = net.from_input(x).split(4 * size)
        i, f, o, g = (gates + net.from_hidden(hiddens[-1])).chunk(4)
        weights, memories = [i.sigmoid()], [g.tanh()]
        for first, _, vector in (word for word in words if word[1] == position):
            word_i, word_f, word_g = (net.word_from_vector(vector) + net.word_from_hidden(hiddens[first + 1])).chunk(3)
            memories.append(word_f.sigmoid() * cells[first + 1] + word_i.sigmoid() * word_g.tanh())
            weights.append((link + net.link_from_cell(memories[-1])).sigmoid())
        merged = (torch.stack(weights).softmax(0) * torch.stack(memories)).sum(0)
        cells.append(merged if len(memories) > 1 else f.sigmoid() * cells[-1] + i.sigmoid() * g.tanh())
        hiddens.append(o.sigmoid() * cells[-1].tanh())
    return torch.stack(hiddens[1:])


def test_a_batch_gives_the_values_and_gradients_of_the_equations():
    torch.manual_seed(0)
    net = LatticeLSTM(3, 2, 4)
    lengths = [5, 1, 4]
    spans = [(0, 2), (0, 4), (1, 3), (2, 2), (3, 2), (6, 2), (7, 3)]
    inputs, vectors = torch.randn(10, 3), torch.randn(len(spans), 2, requires_grad=True)
    expected = []
    base = 0
    for length in lengths:
        words = [
            (s - base, s - base + n - 1, v) for (s, n), v in zip(spans, vectors, strict=True) if 0 <= s - base < length
        ]
        mirrored = [(length - 1 - last, length - 1 - first, vector) for first, last, vector in words]
        x = inputs[base : base + length]
        base += length
        halves = one_direction(net.rightward, x, words), one_direction(net.leftward, x.flip(0), mirrored).flip(0)
        expected.append(torch.cat(halves, 1))
    got = net(inputs, lengths, vectors, *torch.tensor(spans).T)
    torch.testing.assert_close(got, torch.cat(expected))
    torch.testing.assert_close(*(torch.autograd.grad(output.sum(), vectors) for output in (got, torch.cat(expected))))
