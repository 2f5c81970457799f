site_name: netsim
docs_dir: ../docs
site_dir: ../site
use_directory_urls: false
exclude_docs: "*.py"
theme:
  name: readthedocs
extra_css: [manual.css]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [..]
          options:
            heading_level: 3
            members_order: source
            show_bases: false
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            merge_init_into_class: true
            filters: ["!^_"]
nav:
  - index.md
  - Tutorials:
      - tutorials/declare.md
      - tutorials/canned.md
      - tutorials/compare.md
  - cookbook.md
  - Guide:
      - networks.md
      - events.md
      - training.md
      - files.md
      - data.md
      - sequential.md
      - fitting.md
      - comparing.md
      - stimuli.md
      - hierarchical-checks.md
      - power.md
      - double-pass.md
      - plots.md
      - studies.md
      - command-line.md
      - converting.md
  - Models:
      - models/slam.md
      - models/hopfield-stroop.md
      - models/cohen-stroop.md
      - models/botvinick-stroop.md
      - models/eriksen.md
      - models/conflict-adaptation.md
      - models/task-switching.md
      - models/negative-priming.md
      - models/attentional-blink.md
      - models/task-conflict.md
      - models/word-superiority.md
      - models/lca.md
      - models/diffusion.md
      - models/flanker.md
      - models/dmc.md
  - Inside:
      - methods.md
      - performance.md
      - architecture.md
  - api.md
