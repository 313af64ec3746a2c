site_name: crfkit
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/chinese-ner.md
      - tutorials/numerals.md
      - tutorials/russian.md
      - tutorials/your-own-task.md
      - tutorials/bert.md
      - tutorials/from-sklearn-crfsuite.md
      - tutorials/from-pytorch-crf.md
      - tutorials/from-crfpp.md
  - Tasks:
      - tasks/zh_softlexicon.md
      - tasks/ru_numerals.md
      - tasks/russian.md
  - Reference:
      - cli.md
      - api.md
      - formats.md
      - features.md
      - sparse.md
      - neural.md
      - models.md
      - large-runs.md
      - limits.md
  - Figures:
      - figures.md
      - figures/chinese.md
      - figures/numerals.md
      - figures/russian.md
      - figures/sparse.md
      - figures/neural.md
      - figures/parallel.md
  - Background:
      - model.md
      - architecture.md
