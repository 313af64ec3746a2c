"""Resume and Weibo with help from a teacher that reads BERT, and no BERT at tagging time.

crfkit zh-vectors && python benchmarks/zh_distillation.py --text cmrc2018.txt --text drcd.txt [--only ROW]...

Resume has no unlabelled text of its own, so its teacher labels the sentences of the texts that speak of a career.
Weibo starts from the ready model, whose teacher knew nothing of Weibo.
"""

import re
from contextlib import chdir
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from crfkit import Tagger
from crfkit_zh import rebuild
from crfkit_zh.presets import PRESETS
from crfkit_zh.task import ZhSoftLexicon
from zh_runs import argument_parser, load, print_header, print_row, run

SEEDS = 3
CAREER = re.compile(
    "曾任|担任|历任|现任|出任|兼任|毕业|学位|公司|大学|学院|委员|主任|经理|董事|教授|书记|局长|部长|主席|集团|研究所|专业|学士|硕士|博士"
)


def resume_teacher(arguments):
    if arguments.teacher and arguments.teacher.exists():
        return Tagger.load(arguments.teacher, device=arguments.device)
    splits = load("resume")
    with TemporaryDirectory() as folder, chdir(folder):
        rebuild.write_short_bert()
        task = ZhSoftLexicon(**rebuild.TEACHER | {"lexicon": ("jieba",)})
        teacher = Tagger.train(task, splits.train, splits.dev, threads=arguments.threads, device=arguments.device)
    if arguments.teacher:
        teacher.save(arguments.teacher)
    return teacher


def resume(arguments):
    careers = [tokens for tokens in rebuild.unlabelled_sentences(arguments.text) if CAREER.search("".join(tokens))]
    teacher = resume_teacher(arguments)
    test, dev = (f"{100 * teacher.evaluate(gold)['f1']:.2f}" for gold in (load("resume").test, load("resume").dev))
    print_row("resume, the teacher", test, test, dev)
    return PRESETS["student"], {"teacher": teacher, "unlabelled": careers}


def weibo(arguments):
    return rebuild.READY, {"start_from": Tagger.load("zh_softlexicon")}


# Name: what gives the settings and the keywords of the training.
ROWS = {"resume": resume, "weibo": weibo}


def main():
    parser = argument_parser(__doc__, ROWS)
    parser.add_argument("--text", action="append", type=Path, default=[], help="unlabelled paragraphs; repeatable")
    parser.add_argument("--teacher", type=Path, help="a folder that keeps Resume's teacher from run to run")
    arguments = parser.parse_args()
    datasets = arguments.only or ROWS
    if "resume" in datasets and not arguments.text:
        parser.error("Resume needs --text")
    print_header("Corpus", "Test F1", "Each seed", "Dev F1")
    for dataset in datasets:
        settings, options = ROWS[dataset](arguments)
        runs = [run(arguments, dataset, settings, seed, **options) for seed in range(SEEDS)]
        test, dev = (f"{100 * mean(result[key] for result in runs):.2f}" for key in ("f1", "dev"))
        print_row(dataset, test, ", ".join(f"{100 * result['f1']:.2f}" for result in runs), dev)


if __name__ == "__main__":
    main()
