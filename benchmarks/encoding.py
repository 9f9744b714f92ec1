"""Documents encoded per second, beside sentence-transformers on the same model and length.

    python benchmarks/encoding.py DATA PEER_PYTHON

sentence-transformers needs an older `tokenizers` than tagwright does, so it runs in an environment
of its own, whose interpreter is PEER_PYTHON.
"""

import json
import subprocess
import sys

from measure import timed

DOCUMENTS, TOKENS = 1000, 256


def per_second(encode, texts):
    encode(texts[:64])
    return len(texts) / timed(encode, texts)[0]


def peer():
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.max_seq_length, texts = TOKENS, json.load(sys.stdin)
    print(
        max(per_second(lambda some, n=n: model.encode(some, batch_size=n), texts) for n in (8, 32))
    )


def main(data, peer_python):
    import tagwright
    from tagwright.encoders import load_encoder

    texts = [f"{one.title}\n{one.text}" for one in tagwright.read(data).take(slice(0, DOCUMENTS))]
    encoder = load_encoder("english")
    ours = per_second(lambda some: encoder.encode(some, TOKENS), texts)
    theirs = float(
        subprocess.check_output([peer_python, __file__], input=json.dumps(texts).encode())
    )
    print(f"tagwright {ours:,.0f}/s, sentence-transformers {theirs:,.0f}/s: {ours / theirs:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else peer()
