"""zh_softlexicon's test F1 on Resume, Weibo and MSRA, beside the SoftLexicon paper's. Epochs are chosen on dev.

crfkit zh-vectors && python benchmarks/zh_accuracy.py [--counts] [--log runs.jsonl] [--only ROW]...

Peak memory is that of the whole process, so run a row alone to measure it.
"""

from statistics import mean

from crfkit_zh.presets import PRESETS
from zh_runs import argument_parser, print_header, print_row, run

# Name: the preset, how many seeds, and the paper's F1 for SoftLexicon (LSTM), without or with BERT.
ROWS = {
    "resume-default": (None, 1, 95.53),
    "resume-vectors": ("vectors", 3, 95.53),
    "resume-ensemble": ("ensemble", 3, 95.53),
    "resume-bert": ("bert", 1, 96.11),
    "weibo-default": (None, 1, 61.42),
    "weibo-vectors": ("vectors", 3, 61.42),
    "weibo-bert": ("bert", 1, 70.50),
    "weibo-bert-tuned": ("bert-tuned", 1, 70.50),
    "msra-news": ("news", 1, 93.66),
    "msra-news-ensemble": ("news-ensemble", 1, 93.66),
}


def main():
    parser = argument_parser(__doc__, ROWS)
    parser.add_argument("--counts", action="store_true", help="train with --count-power 0.5 --no-simplify")
    arguments = parser.parse_args()
    changes = {"count_power": 0.5, "simplify": False} if arguments.counts else {}
    print_header("Corpus", "Preset", "Test F1", "Each seed", "Paper", "Dev F1", "CPU s", "Wall s", "Peak GB")
    for name in arguments.only or ROWS:
        dataset = name.partition("-")[0]
        preset, seeds, published = ROWS[name]
        runs = [run(arguments, dataset, PRESETS.get(preset, {}) | changes, seed) for seed in range(seeds)]
        test, dev, cpu, wall, peak = (
            mean(result[key] for result in runs) for key in ("f1", "dev", "cpu", "wall", "peak_gb")
        )
        each = ", ".join(f"{100 * result['f1']:.2f}" for result in runs)
        scores = f"{100 * test:.2f}", each, f"{published:.2f}", f"{100 * dev:.2f}"
        print_row(dataset, preset or "none", *scores, f"{cpu:.0f}", f"{wall:.0f}", f"{peak:.1f}")
        if dataset == "msra":
            short = f"{100 * runs[0]['short_f1']:.2f}"
            print_row("the same, without long sentences", preset, short, short, f"{published:.2f}", *[""] * 4)


if __name__ == "__main__":
    main()
