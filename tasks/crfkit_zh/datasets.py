"""Resume, Weibo, MSRA and Universal NER, each from a pinned commit."""

import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from crfkit import CrfkitError, Dataset, Download, Sentence, Source, Splits

_GITHUB = "https://raw.githubusercontent.com"
_RESUME = f"{_GITHUB}/jiesutd/LatticeLSTM/24d17f4270f11d2f75046789d8b67eaa2b907dce/ResumeNER"
_WEIBO = f"{_GITHUB}/hltcoe/golden-horse/7a73c08e45ed94312af4ef2d97cc35a47d029e99/data"
_MSRA_TRAIN = f"{_GITHUB}/zhooufeng/Data/5336c7962aa05bb4ee356707a8f44cb087baaa01"
_MSRA_TEST = f"{_GITHUB}/v-mipeng/LexiconAugmentedNER/4975b8beec9d70ec4a844990e9fc5803512cb255/data/MSRA"
_UNER = f"{_GITHUB}/UniversalNER/UNER_Chinese-GSDSIMP/1f0307599dece7b83f4cba90ce9b63ef37a7b162"
_UNER_TRADITIONAL = f"{_GITHUB}/UniversalNER/UNER_Chinese-GSD/2a0c196d7a54d41119fd069874e976a58f0d7dad"
_SHA256 = {
    "uner/zh_gsdsimp-ud-train.iob2": "a03b5260c3d960aa711ff5f12b797de5c7d7f412563593c173cd0e7135001db5",
    "uner/zh_gsdsimp-ud-dev.iob2": "8aeab3ac662468e258a65f887844c50cee8311cb080b60a421ff7aa8a05e8032",
    "uner/zh_gsdsimp-ud-test.iob2": "f1d8faa790d914fe01a24627874c8e7fad9c40b54742f5aefab5ba3f7c8edede",
    "uner/zh_gsd-ud-test.iob2": "6f6ee9bf4e984bb5bcdaa5b88e88cabe245d750128cc424dcb1a1394e47443a2",
    "resume/train.char.bmes": "93b9bb0be5dd4730121587f9dc1378de3fbbe55cba1c575edec271f822c27be7",
    "resume/dev.char.bmes": "1b0d67153e6e8543e9444936ed1b107bd843078c282533898085e1a9aa293952",
    "resume/test.char.bmes": "c4a9f42622819a4b59f66e184d446ebfa89b2f1dbba06e11d70675e59fe7e79b",
    "weibo/weiboNER_2nd_conll.train": "4e8954c54ab33b0afc9a8abb85715c47422645cc6d1b49fdb24540f4a427e997",
    "weibo/weiboNER_2nd_conll.dev": "e72730d83aac680505280b6301c879b3ba470d29ac308979d48cdc58ee4907cc",
    "weibo/weiboNER_2nd_conll.test": "faaf6c0ebde5348b935cfd5c89f0f22c9e0779d60667d8b5efbc647b6707d50e",
    "msra/MSRA.zip": "03f6eaf5d146b9f37f19e2e016b4ee9802dd6664f8d68f68baf0aa687ba3a3bf",
    "msra/test.char.bmes": "9cebc5ce1ea06477d1230d17be90daafa670e78f07eb628c27103af4a6e6dc3b",
}
# MSRA has no dev set. Whole runs of sentences are held out, since neighbours share their names.
_RUN, _ONE_RUN_IN = 100, 30


def _download(path: str, upstream: str) -> Download:
    return Download(f"zh/{path}", f"{upstream}/{Path(path).name}", _SHA256[path])


def _three_files(pattern: str, upstream: str) -> list[list[Download]]:
    return [[_download(pattern.format(split), upstream)] for split in ("train", "dev", "test")]


def _assemble_msra(read: Callable[[Source], Sequence[Sentence]]) -> Splits:
    archive = _download("msra/MSRA.zip", _MSRA_TRAIN).fetch()
    test = read(Source(_download("msra/test.char.bmes", _MSRA_TEST).fetch()))
    with TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(archive) as files:
                path = files.extract("msra_train_bio", folder)
        except (zipfile.BadZipFile, KeyError):
            raise CrfkitError(f"{archive}: this is not a whole archive of msra_train_bio; get it again") from None
        train: list[Sentence] = []
        dev: list[Sentence] = []
        for number, sentence in enumerate(read(Source(path))):
            (dev if number // _RUN % _ONE_RUN_IN == _ONE_RUN_IN - 1 else train).append(sentence)
    return Splits(train, dev, test)


def _read_uner(read: Callable[[Source], Sequence[Sentence]], name: str, upstream: str) -> Sequence[Sentence]:
    return read(Source(_download(f"uner/{name}.iob2", upstream).fetch(), columns="_,token,label,_,_"))


def _assemble_uner(read: Callable[[Source], Sequence[Sentence]]) -> Splits:
    return Splits(*(_read_uner(read, f"zh_gsdsimp-ud-{split}", _UNER) for split in ("train", "dev", "test")))


def traditional_uner_test(read: Callable[[Source], Sequence[Sentence]]) -> Sequence[Sentence]:
    """Universal NER's test sentences as they were first written, in traditional characters."""
    return _read_uner(read, "zh_gsd-ud-test", _UNER_TRADITIONAL)


DATASETS = {
    "resume": Dataset(
        "Resume NER, labelled by Yue Zhang and Jie Yang (Chinese NER Using Lattice LSTM, ACL 2018). "
        "It states no licence and asks that the paper be cited. The text describes real people.",
        *_three_files("resume/{}.char.bmes", _RESUME),
    ),
    "weibo": Dataset(
        "Weibo NER, labelled by Nanyun Peng and Mark Dredze (EMNLP 2015) and revised by Hangfeng He and Xu Sun (2016); "
        "cite both. The labels are under CC BY-SA 3.0, and the messages under Weibo's terms of service.",
        *_three_files("weibo/weiboNER_2nd_conll.{}", _WEIBO),
    ),
    "msra": Dataset(
        "MSRA NER, labelled by Microsoft Research Asia for the SIGHAN Bakeoff 2006 (Levow, 2006). These are "
        "third-party copies that state no terms, so assume no right to redistribute. Dev is a thirtieth of train.",
        assemble=_assemble_msra,
    ),
    "uner": Dataset(
        "Universal NER's Chinese GSD in simplified characters, labelled by the Universal NER annotators (Mayhew et "
        "al., NAACL 2024) on the Wikipedia sentences of UD Chinese GSD. CC BY-SA 4.0.",
        assemble=_assemble_uner,
    ),
}
