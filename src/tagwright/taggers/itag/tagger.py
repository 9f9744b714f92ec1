"""`itag` and its two ablations behind the Tagger contract."""

import numpy as np
import torch

from tagwright.compute.sparse import Sparse
from tagwright.taggers.itag.network import EncoderOnly, Itag
from tagwright.taggers.itag.settings import ItagSettings
from tagwright.taggers.neural.embeddings import latent_vectors
from tagwright.taggers.neural.network import Network
from tagwright.taggers.neural.numbering import Numbering, Texts
from tagwright.taggers.neural.tagger import NeuralTagger

_NOISE, _SIGNAL = 0.3, 0.3  # what is kept of the random start, and the scale of the latent vectors


class ItagTagger(NeuralTagger):
    settings_type = ItagSettings

    @classmethod
    def build(cls, settings: ItagSettings, numbering: Numbering) -> Network:
        return Itag(settings, numbering, overlap=True)

    @classmethod
    @torch.no_grad()
    def prepare(cls, network: Itag | EncoderOnly, texts: Texts, truth: Sparse) -> None:
        if isinstance(network, Itag):
            network.longest[0] = int(np.quantile(truth.lengths, 0.99, method="higher"))
        if network.encoder.settings.start == "random":
            for name, weights in network.named_parameters():
                if "weight_hh" in name:
                    torch.nn.init.orthogonal_(weights)
            return
        table, output = network.encoder.embedding.weight, network.output
        words, tags = latent_vectors(texts, truth, len(table), len(output.bias), table.shape[1])
        table.mul_(_NOISE)[:, : words.shape[1]] += _SIGNAL * words
        shared = min(tags.shape[1], output.in_features)
        output.weight[:, :shared] += _SIGNAL * tags[:, :shared]
        uses = truth.column_sums(len(output.bias)) + 1
        if isinstance(network, Itag):
            uses[network.end] = truth.n_rows
        output.bias[:] = torch.as_tensor(np.log(uses / uses.mean()))


class PathTagger(ItagTagger):
    @classmethod
    def build(cls, settings: ItagSettings, numbering: Numbering) -> Network:
        return Itag(settings, numbering, overlap=False)


class EncoderTagger(ItagTagger):
    @classmethod
    def build(cls, settings: ItagSettings, numbering: Numbering) -> Network:
        return EncoderOnly(settings, numbering)
