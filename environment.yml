# conda env create -f environment.yml && conda activate auditlib && make audit
# conda supplies Python and make; the libraries are the same pinned versions as `make setup` installs.
name: auditlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - make
  - pip
  - pip:
      - -c requirements.txt
      - -e .
