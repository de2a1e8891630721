# Builds the checkout that holds this file: spack -e spack install
spack:
  repos:
    torsor: $env/spack_repo/torsor
  specs:
    - torsor@main
  develop:
    torsor:
      spec: torsor@main
      path: $env/..
  concretizer:
    unify: true
  view: true
