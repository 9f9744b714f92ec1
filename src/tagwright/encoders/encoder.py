"""Turning texts into vectors of their meaning."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tagwright.compute.arrays import Floats, unit
from tagwright.compute.threads import in_threads, slices
from tagwright.encoders.sources import EncoderFiles, find_source
from tagwright.encoders.weights import is_supported, read_weights
from tagwright.errors import InputError
from tagwright.extras import require

_TEXTS_PER_PIECE = 64
_TOKENS_AT_ONCE = 400  # more no longer fit the processor's cache
_LONGEST_TOKEN = 40  # characters, generously: what lies beyond the limit is not even tokenised
_INNER_POOLINGS = 3
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}


def require_encoder() -> None:
    require("encoder", "onnxruntime", "onnx", "tokenizers", "huggingface_hub")


def load_encoder(
    name: str | None = None, revision: str | None = None, *, by_token: bool = True
) -> "Encoder":
    """Open a named encoder (`english` by default), a hub model or a folder.

    An encoder's `name` and `revision`, given back, open exactly that encoder or fail. Without
    `by_token`, its vectors are those of the models that tagwright 0.2 saved.
    """
    require_encoder()
    return open_encoder(find_source(name or "english", revision, by_token=by_token), by_token)


def chosen_encoder(choice: "bool | str | Encoder") -> "Encoder | None":
    """What an `encoder` keyword stands for: none, the default, a name, or one already open."""
    if isinstance(choice, bool | str) and choice:
        return load_encoder(None if choice is True else choice)
    return choice or None


def open_encoder(source: EncoderFiles, by_token: bool = True) -> "Encoder":
    try:
        return Encoder(source, by_token)
    except Exception as error:  # ONNX Runtime's and the tokeniser's errors share no other base
        raise InputError(
            f"{source.name} is not a usable encoder: {str(error).strip().rstrip('.')}. "
            "Fetch it again, or choose another."
        ) from error


class Encoder:
    name: str
    revision: str  # a commit, or a hash of a folder's files
    max_tokens: int  # the most that the model reads of one text
    dimensions: int
    inner_dimensions: int

    def __init__(self, source: EncoderFiles, by_token: bool) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name, self.revision = source.name, source.revision
        config = _settings(source, "config.json")
        sentences = _settings(source, "sentence_bert_config.json")
        self.max_tokens = sentences.get("max_seq_length") or min(
            config.get("max_position_embeddings", 512), 512
        )
        self._lower_case = sentences.get("do_lower_case", False)
        prompts = _settings(source, "config_sentence_transformers.json")
        self._prompt = prompts.get("prompts", {}).get(prompts.get("default_prompt_name"), "")
        self._poolings = _poolings(source)
        self._tokenizer = Tokenizer.from_file(source.folder / "tokenizer.json").compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take whole texts, which needs no waiting
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            _graph(source, config, by_token), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._is_converted = source.weights.suffix != ".onnx"
        # A published 8-bit graph rounds all that it is given on one scale, so in a batch a text's
        # vector would depend on its neighbours.
        self._batches = by_token and self._is_converted
        last, *inner = self._run([self.token_ids("a", self.max_tokens)])
        self.dimensions = self._pooled(last).shape[1]
        self.inner_dimensions = _INNER_POOLINGS * sum(layer.shape[2] for layer in inner)

    def encode(self, texts: Sequence[str], max_tokens: int | None = None) -> Floats:
        """A float32 row of length one for each text, from its first `max_tokens` tokens."""
        return self._encode(texts, max_tokens, self.dimensions)

    def encode_with_inner(self, texts: Sequence[str], max_tokens: int | None = None) -> Floats:
        """Each row goes on with `inner_dimensions` values, of which a published graph has none.

        For each inner layer they are the mean, the mean of the first line, and the maximum.
        """
        return self._encode(texts, max_tokens, self.dimensions + self.inner_dimensions)

    def token_ids(self, text: str, limit: int) -> list[int]:
        from tokenizers import Truncation

        text = self._prompt + text[: limit * _LONGEST_TOKEN].encode(errors="replace").decode()
        encoding = self._tokenizer.encode(
            text.lower() if self._lower_case else text, padding=None, truncation=Truncation(limit)
        )
        return encoding.ids or [0]

    def _encode(self, texts: Sequence[str], max_tokens: int | None, width: int) -> Floats:
        if isinstance(texts, str):
            raise InputError("Expected several texts but got one. Put it in a list.")
        limit = min(max_tokens or self.max_tokens, self.max_tokens)
        order = np.argsort(list(map(len, texts)), kind="stable")
        pieces = [order[rows] for rows in slices(len(texts), _TEXTS_PER_PIECE)]
        found = in_threads(
            lambda rows: self._vectors([texts[row] for row in rows], limit, width),
            pieces,
            "Encoding",
        )
        vectors = np.empty((len(texts), width), np.float32)
        for rows, own in zip(pieces, found, strict=True):
            vectors[rows] = own
        return vectors

    def _vectors(self, texts: list[str], limit: int, width: int) -> Floats:
        """Texts with the same number of tokens run together, so none is padded."""
        tokens = [self.token_ids(text, limit) for text in texts]
        lengths = np.array(list(map(len, tokens)))
        vectors = np.empty((len(texts), width), np.float32)
        for length in set(lengths.tolist()):
            rows = np.flatnonzero(lengths == length)
            for batch in slices(len(rows), 1 + self._batches * _TOKENS_AT_ONCE // length):
                last, *inner = self._run([tokens[row] for row in rows[batch]])
                vectors[rows[batch], : self.dimensions] = unit(self._pooled(last))
                if width > self.dimensions:
                    for row, *layers in zip(rows[batch], *inner, strict=True):
                        vectors[row, self.dimensions :] = self._inner(texts[row], layers)
        return vectors

    def _run(self, tokens: list[list[int]]) -> list[Floats]:
        """The last layer, then any inner ones."""
        ids = np.array(tokens, np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        outputs: list[Floats] = self._session.run(None, {n: known[n] for n in self._inputs})
        return outputs if self._is_converted else outputs[:1]

    def _pooled(self, output: Floats) -> Floats:
        if output.ndim == 2:  # the graph has pooled the tokens itself
            return output
        return np.hstack([[pool(one) for one in output] for pool in self._poolings])

    def _inner(self, text: str, layers: list[Floats]) -> Floats:
        line = slice(max(len(self.token_ids(text.partition("\n")[0], len(layers[0]))) - 1, 1))
        pooled = [(own.mean(axis=0), own[line].mean(axis=0), own.max(axis=0)) for own in layers]
        return np.ravel(pooled)


def _settings(source: EncoderFiles, file: str) -> Any:
    path = source.folder / file
    return json.loads(path.read_bytes()) if path.exists() else {}


def _poolings(source: EncoderFiles) -> list[Callable[[Floats], Floats]]:
    for module in _settings(source, "modules.json"):
        if not module["type"].endswith(("Transformer", "Pooling", "Normalize")):
            raise InputError(f"its {module['type']} step is not supported")
    config = _settings(source, "1_Pooling/config.json")
    # Older configurations have a flag for each mode, such as `pooling_mode_cls_token`.
    modes = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_")
        for key, chosen in config.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    modes = [modes] if isinstance(modes, str) else modes
    return [_POOLINGS[mode.split("_")[0]] for mode in modes or ["mean"]]


def _graph(source: EncoderFiles, config: dict[str, Any], by_token: bool) -> str | bytes:
    if source.weights.suffix == ".onnx":
        return str(source.weights)
    if not is_supported(config):
        raise InputError("it has no onnx/model.onnx, which all but a plain BERT or MPNet need")
    from tagwright.encoders.bert import bert_graph

    return bert_graph(config, read_weights(source.weights), by_token)
