site_name: crfkit
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., tasks]
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            filters: ["!^_"]
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/chinese-ner.md
      - tutorials/numerals.md
      - tutorials/russian.md
      - tutorials/your-own-task.md
      - tutorials/bert.md
      - tutorials/from-sklearn-crfsuite.md
      - crfsuite.md
      - tutorials/from-pytorch-crf.md
      - tutorials/from-crfpp.md
  - Tasks:
      - tasks/zh_softlexicon.md
      - tasks/ru_numerals.md
      - tasks/russian.md
      - tasks/times.md
  - Reference:
      - cli.md
      - api.md
      - formats.md
      - features.md
      - sparse.md
      - estimator.md
      - neural.md
      - gpu.md
      - lattice.md
      - models.md
      - deployment.md
      - spacy.md
      - large-runs.md
      - limits.md
  - API reference:
      - reference/core.md
      - reference/features.md
      - reference/formats.md
      - reference/estimator.md
      - reference/neural.md
      - reference/plugins.md
      - reference/russian.md
  - Figures:
      - figures.md
      - figures/chinese.md
      - figures/numerals.md
      - figures/russian.md
      - figures/sparse.md
      - figures/neural.md
      - figures/deployment.md
      - figures/parallel.md
  - Background:
      - model.md
      - architecture.md
